"""Artifact Registry: repositories, and tags that point to digests."""

from itertools import count
from urllib.parse import quote, unquote

from ..errors import Refusal, not_found

METHODS = "artifactregistry.projects.locations"


class Registry:
    def __init__(self, google):
        self.google = google
        self.repositories = {}
        self.tags = {}  # {(the repository's resource name, the image's name, the tag): digest}
        self.operations = {}
        self.next_error = None  # for the next operation, which then has no effect
        self._numbers = count(1)

    def _operation(self, name, effect):
        """It ends when it is first looked at."""
        operation = {"name": f"{name.partition('/repositories')[0]}/operations/op-{next(self._numbers)}"}
        error, self.next_error = self.next_error, None
        self.operations[operation["name"]] = operation | {"done": True} | ({"error": error} if error else {})
        if not error:
            effect()
        return operation

    def get(self, request):
        if request.params["name"] not in self.repositories:
            raise not_found(request.params["name"])
        return self.repositories[request.params["name"]]

    def list(self, request):
        """One to a page."""
        found = sorted(name for name in self.repositories if name.startswith(request.params["parent"] + "/"))
        at = int(request.query.get("pageToken", 0))
        page = {"repositories": [self.repositories[found[at]]]} if found[at:] else {}
        return page | ({"nextPageToken": str(at + 1)} if found[at + 1 :] else {})

    def create(self, request):
        name = f"{request.params['parent']}/repositories/{request.query['repositoryId']}"
        if name in self.repositories:
            raise Refusal(409, "the repository already exists")
        added = {"name": name, "mode": "STANDARD_REPOSITORY", "createTime": self.google.timestamp()}
        return self._operation(name, lambda: self.repositories.update({name: request.body | added}))

    def patch(self, request):
        self.get(request).update({key: request.body[key] for key in request.query["updateMask"].split(",")})
        return self.get(request)

    def delete(self, request):
        name = self.get(request)["name"]

        def effect():
            del self.repositories[name]
            self.tags = {key: digest for key, digest in self.tags.items() if key[0] != name}

        return self._operation(name, effect)

    def push(self, image, digest):
        """Whether there is such a repository."""
        host, _, rest = image.partition("/")
        project = self.google.project
        repository, _, tagged = rest.removeprefix(project.replace(":", "/") + "/").partition("/")
        name = f"projects/{project}/locations/{host.removesuffix('-docker.pkg.dev')}/repositories/{repository}"
        if name in self.repositories:
            self.tags[(name, *tagged.split(":"))] = digest
        return name in self.repositories

    def get_tag(self, request):
        key = _key(request.params["name"])
        if key not in self.tags:
            raise not_found(request.params["name"])
        package = f"{key[0]}/packages/{quote(key[1], safe='')}"
        return {"name": f"{package}/tags/{key[2]}", "version": f"{package}/versions/{self.tags[key]}"}

    def set_tag(self, request):
        new = "parent" in request.params
        key = _key(f"{request.params['parent']}/tags/{request.query['tagId']}" if new else request.params["name"])
        digest = request.body["version"].rpartition("/")[2]
        if new and key in self.tags:
            raise Refusal(409, "the tag already exists")
        if not (new or key in self.tags) or digest not in self.tags.values():
            raise not_found(digest)
        self.tags[key] = digest
        return request.body


def _key(name):
    repository, _, rest = name.partition("/packages/")
    image, _, tag = rest.rpartition("/tags/")
    return repository, unquote(image), tag


def install(google):
    registry = Registry(google)
    for name in ("get", "list", "create", "patch", "delete"):
        google.route(f"{METHODS}.repositories.{name}", getattr(registry, name))
    for name, handler in (("get", registry.get_tag), ("create", registry.set_tag), ("patch", registry.set_tag)):
        google.route(f"{METHODS}.repositories.packages.tags.{name}", handler)
    google.route(f"{METHODS}.operations.get", lambda request: registry.operations[request.params["name"]])
    return registry
