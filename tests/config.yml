---
# For ansible-test: the modules need as new a Python as the controller does.
modules:
  python_requires: controller
