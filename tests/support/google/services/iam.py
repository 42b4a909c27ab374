"""What IAM says of the caller and of the project's accounts. The other services do not enforce it."""

from .quotas import DEFAULT_ACCOUNT


class Iam:
    def __init__(self, google):
        self.denied = set()  # The permissions that the caller does not have.
        self.roles = {DEFAULT_ACCOUNT: ["editor"], google.key["client_email"]: ["editor"]}

    def test(self, request):
        held = [each for each in request.body["permissions"] if each not in self.denied]
        return {"permissions": held} if held else {}

    def policy(self, request):
        bindings = {}
        for account, roles in self.roles.items():
            for role in roles:
                bindings.setdefault(f"roles/{role}", []).append(f"serviceAccount:{account}")
        return {"version": 1, "bindings": [{"role": role, "members": each} for role, each in bindings.items()]}

    def build_account(self, request):
        project = request.params["name"].split("/")[1]
        return {"serviceAccountEmail": f"projects/{project}/serviceAccounts/{DEFAULT_ACCOUNT}"}


def install(google):
    iam = Iam(google)
    google.route("cloudresourcemanager.projects.testIamPermissions", iam.test)
    google.route("cloudresourcemanager.projects.getIamPolicy", iam.policy)
    google.route("iam.projects.serviceAccounts.testIamPermissions", iam.test)
    google.route("cloudbuild.projects.locations.getDefaultServiceAccount", iam.build_account)
    return iam
