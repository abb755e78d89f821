"""`cudalint explain`."""

from argparse import Namespace

from cudalint import api


def run(options: Namespace) -> int:
    if options.name is not None:
        print(api.explain(options.name), end="")
        return 0
    summaries = api.rule_summaries()
    summaries += ((name, "rewrite", summary) for name, summary in api.rewrite_summaries())
    width = max(len(name) for name, _, _ in summaries)
    for name, severity, summary in summaries:
        print(f"{name:{width}}  {severity:7}  {summary}")
    return 0
