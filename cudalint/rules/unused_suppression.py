"""A `cudalint: ignore` comment names a rule that finds nothing there.

The code was mended, or the name is misspelt. Left in place, the comment would hide a new finding.

## Example

```cuda
__global__ void clear(float* out) {
    out[threadIdx.x] = 0;  // cudalint: ignore[uncoalesced-access] the layout is fixed
}
```

## Instead

```cuda
__global__ void clear(float* out) {
    out[threadIdx.x] = 0;
}
```

## When it reports

- A hint for each name that silences nothing, or that is no rule's. A rule that a comment names is
  run for this purpose even if it is not selected.
- It is silent where another configuration or another file may need the comment: under an `#if`, in
  a kernel that was not analysed in full or that nothing instantiates, and outside the kernels of a
  file that shares kernels or launches with another.
- In an editor, only the comments in and directly before kernels are judged.
"""

from cudalint.rules.finding import Rule, no_findings

# It needs what all the other rules found, so `api/unused_comments.py` does the work.
RULE = Rule("unused-suppression", "hint", no_findings, __doc__ or "")
