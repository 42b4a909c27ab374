---
# The image in which AWX runs the playbooks. The collection itself comes with the project, so it is not in here.
version: 3
images:
  base_image:
    name: quay.io/centos/centos:stream9
dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core>=2.19,<2.23
  ansible_runner:
    package_pip: ansible-runner>=2.4
  python: requirements.txt
  system:
    - openssh-clients [platform:rpm]
    - sshpass [platform:rpm]
