from cudalint.cli import run

run()
