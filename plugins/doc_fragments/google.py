from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - google-auth >= 2.30
  - requests >= 2.32
notes:
  - gcloud is not needed. The credential options and their C(GCP_*) variables are google.cloud's, so AWX's
    Google Compute Engine credential works as it is. An option wins over a variable.
  - A failed task returns C(error_kind), which is one of V(quota), V(stockout), V(permission), V(api_disabled),
    V(billing), V(ip_space), V(credentials), V(invalid), V(immutable), V(broken), V(not_found), V(conflict),
    V(unavailable), V(timeout) and V(failed).
  - A user's login names O(project) as its quota project, unless E(GOOGLE_CLOUD_QUOTA_PROJECT) names another.
options:
  project:
    description: The project's id. By default E(GCP_PROJECT), else the project that the credentials name.
    type: str
  auth_kind:
    description:
      - Where tokens come from. Also read from E(GCP_AUTH_KIND).
      - By default V(serviceaccount) if a key is given, V(accesstoken) if a token is, and else V(application),
        which is Google's Application Default Credentials.
    type: str
    choices: [application, serviceaccount, machineaccount, accesstoken]
  service_account_file:
    description: The path of a service account's JSON key. Also read from E(GCP_SERVICE_ACCOUNT_FILE).
    type: path
  service_account_contents:
    description: That key as text or as a dictionary. Also read from E(GCP_SERVICE_ACCOUNT_CONTENTS).
    type: raw
  service_account_email:
    description: Which of the machine's accounts V(machineaccount) uses. Also read from E(GCP_SERVICE_ACCOUNT_EMAIL).
    type: str
  access_token:
    description: An OAuth token. It lasts an hour and cannot be renewed. Also read from E(GCP_ACCESS_TOKEN).
    type: str
  auth_scopes:
    description:
      - The scopes of the caller's tokens, which google.cloud calls C(scopes). Also read from E(GCP_SCOPES).
      - By default V(cloud-platform) and V(userinfo.email).
    type: list
    elements: str
  api_endpoints:
    description:
      - URLs to use in place of Google's, under the keys C(container), C(compute), C(artifactregistry), C(cloudbuild),
        C(storage), C(bigquery), C(cloudresourcemanager) and C(iam). Each is also read from
        C(CLOUDSDK_API_ENDPOINT_OVERRIDES_<API>).
    type: dict
"""
