from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - kubernetes >= 37
  - PySocks, for a SOCKS proxy
notes:
  - Each connection option, and each alias, is also read from C(K8S_AUTH_<NAME>). An option wins over its variable.
  - Without O(kubeconfig), or O(host) with credentials, E(KUBECONFIG) or C(~/.kube/config) is used, and in a pod
    its service account.
  - Credentials from an exec plugin or a token file are renewed when they expire.
  - On the controller, a relative path starts from the working directory and C(~) in an option is the home of whoever
    runs the playbook, also under C(async) or C(become).
options:
  kubeconfig:
    description: The path of a kubeconfig, several joined by colons, or its content as a dictionary.
    type: raw
  context:
    description: The kubeconfig's context to use in place of its current one.
    type: str
  host:
    description: The URL of the API server.
    type: str
  api_key:
    description: A bearer token.
    type: str
  username:
    description: The user for basic authentication, where a proxy in front of the API server asks for it.
    type: str
  password:
    description: The password of O(username).
    type: str
  validate_certs:
    description: Whether to verify the server's certificate. By default as the kubeconfig says, else true.
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: A file with the certificates that the server's is verified against.
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: A file with the client's certificate.
    type: path
    aliases: [cert_file]
  client_key:
    description: A file with the key of O(client_cert).
    type: path
    aliases: [key_file]
  proxy:
    description:
      - The URL of an HTTP, HTTPS or SOCKS5 proxy, with a login if it needs one.
      - By default the kubeconfig's C(proxy-url), else E(HTTPS_PROXY), which is not used for a server on loopback.
    type: str
  no_proxy:
    description: Hosts, domains and address ranges to reach without the proxy, separated by commas.
    type: str
  impersonate_user:
    description: The user to act as. By default the kubeconfig's C(as).
    type: str
  impersonate_groups:
    description: The groups to act as. In the environment variable, separate them by commas.
    type: list
    elements: str
  use_environment:
    description:
      - Set to false to connect by the task's options alone.
        Environment variables, C(~/.kube/config) and a pod's service account are then ignored.
    type: bool
    default: true
"""
