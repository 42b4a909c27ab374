---
# What ansible-builder installs for the collection when another execution environment includes it.
version: 1
dependencies:
  python: requirements.txt
