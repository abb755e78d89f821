- id: cudalint
  name: cudalint
  description: Finds what a profiler would in CUDA kernels
  entry: cudalint check
  language: python
  types: [cuda]
  # cudalint uses all cores itself.
  require_serial: true
