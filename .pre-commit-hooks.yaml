# cudalint uses all cores itself, hence `require_serial`.
- id: cudalint
  name: cudalint
  description: Finds what a profiler would in CUDA kernels
  entry: cudalint check
  language: python
  types: [text]
  files: &sources (?i)\.(cu|cuh|h|hh|hpp|hxx|inl|inc)$
  require_serial: true

- id: cudalint-fix
  name: cudalint --fix
  description: Applies the safe fixes of cudalint's warnings, and reports what is left
  entry: cudalint check --fix
  language: python
  types: [text]
  files: *sources
  require_serial: true
