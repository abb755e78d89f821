"""What an editor needs: the same analysis as `check`, on unsaved text, a few kernels at a time.

Every job takes a `Snapshot` and returns plain values, so that it can run in another process.
"""
