- id: tal
  name: tal
  description: Check Triton kernels for Ascend NPUs.
  entry: tal check --force-exclude --follow-launches
  language: python
  types_or: [python, jupyter]
  # tal starts its own workers, and prints one summary.
  require_serial: true

- id: tal-fix
  name: tal --fix
  description: Apply the safe fixes to Triton kernels for Ascend NPUs, and report what is left.
  entry: tal check --force-exclude --follow-launches --fix
  language: python
  types_or: [python, jupyter]
  require_serial: true
