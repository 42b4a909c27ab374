"""Cloud Build. It unpacks the source and runs no Docker: a Dockerfile with the line `RUN false` fails."""

import hashlib
import io
import re
import tarfile
import uuid

from ..errors import Refusal, not_found

METHODS = "cloudbuild.projects.locations.builds"


class CloudBuild:
    def __init__(self, google):
        self.google = google
        self.builds = {}
        self.sources = {}  # by build: {name: bytes}
        self.seconds = 0.2
        self.on_push = lambda image: None
        self._ends = {}

    @property
    def running(self):
        return [each for each in self.builds.values() if each["status"] in ("QUEUED", "WORKING")]

    def create(self, request):
        body, build_id = request.body, str(uuid.uuid4())
        source = body["source"]["storageSource"]
        if (data := self.google.storage.objects.get((source["bucket"], source["object"]))) is None:
            raise not_found(source["object"])
        if any("$" in each.replace("$$", "") for each in body["steps"][0]["args"]):
            raise Refusal(400, "invalid value for 'build.substitutions': the key is not a valid built-in substitution")
        if not all(re.fullmatch(r"\w[\w.-]{0,127}", each, re.ASCII) for each in body.get("tags", ())):
            raise Refusal(400, "invalid build tag")
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:gz") as tar:
            self.sources[build_id] = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
        added = {"id": build_id, "status": "QUEUED", "logUrl": f"https://console.example/builds/{build_id}"}
        self.builds[build_id] = {"timeout": "3600s"} | body | added
        self._ends[build_id] = self.google.now() + self.seconds
        return {"name": f"operations/build/{build_id}", "metadata": {"build": self.builds[build_id]}}

    def catch_up(self):
        for build in self.running:
            build["status"] = "WORKING"
            if self.google.now() >= self._ends[build["id"]]:
                self._end(build)

    def _end(self, build):
        args = build["steps"][0]["args"]
        lines = self.sources[build["id"]][args[args.index("-f") + 1] if "-f" in args else "Dockerfile"].decode()
        log = [f"Step {number} : {line}" for number, line in enumerate(lines.splitlines(), 1)]
        digest = f"sha256:{hashlib.sha256(build['id'].encode()).hexdigest()}"  # No two builds give the same image.
        if "RUN false" in lines:
            log.append("\x1b[91mThe command '/bin/sh -c false' returned a non-zero code: 1\x1b[0m")
            cause = {"type": "USER_BUILD_STEP", "detail": "Build step failure: step exited with non-zero status: 1"}
            build |= {"status": "FAILURE", "failureInfo": cause}
        elif all(self.google.artifactregistry.push(image, digest) for image in build["images"]):
            build |= {
                "status": "SUCCESS",
                "results": {"images": [{"name": n, "digest": digest} for n in build["images"]]},
            }
            self.on_push(build["images"][0])
        else:
            build |= {"status": "FAILURE", "failureInfo": {"type": "PUSH_FAILED", "detail": "Repository not found"}}
        self._log(build, log)

    def _log(self, build, lines):
        bucket, _, folder = build["logsBucket"].removeprefix("gs://").partition("/")
        self.google.storage.objects[bucket, f"{folder}/log-{build['id']}.txt"] = "\n".join(lines).encode()

    def get(self, request):
        if not (build := self.builds.get(request.params["name"].rpartition("/")[2])):
            raise not_found(request.params["name"])
        return build

    def list(self, request):
        tag = re.fullmatch(r'tags="(.+)"', request.query["filter"])[1]
        found = [each for each in reversed(self.builds.values()) if tag in each.get("tags", ())]
        return {"builds": found} if found else {}

    def cancel(self, request):
        if (build := self.get(request)) not in self.running:
            raise Refusal(400, "The build is not running.", status="FAILED_PRECONDITION")
        build["status"] = "CANCELLED"
        self._log(build, ["CANCELLED"])
        return build


def install(google):
    service = CloudBuild(google)
    for name in ("create", "get", "list", "cancel"):
        google.route(f"{METHODS}.{name}", getattr(service, name))
    google.before_request.append(service.catch_up)
    return service
