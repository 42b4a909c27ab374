"""Cloud Storage: buckets and their objects."""

import base64
import hashlib

from ..errors import Refusal, not_found


class Storage:
    def __init__(self):
        self.buckets = {}
        self.objects = {}  # {(bucket, name): bytes}
        self.foreign = set()  # buckets of other projects, which anyone may write to
        self.read_only = set()

    def list_buckets(self, request):
        found = [each for name, each in self.buckets.items() if name.startswith(request.query.get("prefix", ""))]
        return {"items": found} if found else {}

    def insert_bucket(self, request):
        name = request.body["name"]
        if name in self.buckets or name in self.foreign:
            raise Refusal(409, "The requested bucket name is not available.", reason="conflict", old_style=True)
        self.buckets[name] = request.body | {"location": "US", "storageClass": "STANDARD"}
        return self.buckets[name]

    def delete_bucket(self, request):
        if self.list_objects(request):
            raise Refusal(409, "The bucket you tried to delete is not empty.", reason="conflict", old_style=True)
        del self.buckets[request.params["bucket"]]

    def _bucket(self, request):
        if (name := request.params["bucket"]) not in self.buckets.keys() | self.foreign:
            raise not_found(name)
        return name

    def _key(self, request):
        if (key := (self._bucket(request), request.params["object"])) not in self.objects:
            raise not_found("/".join(key))
        return key

    def list_objects(self, request):
        wanted, prefix = self._bucket(request), request.query.get("prefix", "")
        found = [{"name": name} for bucket, name in self.objects if bucket == wanted and name.startswith(prefix)]
        return {"items": found} if found else {}

    def insert_object(self, request):
        assert request.query["uploadType"] == "media"
        bucket, name = self._bucket(request), request.query["name"]
        self.objects[bucket, name] = request.data
        return self._describe(bucket, name)

    def _describe(self, bucket, name):
        data = self.objects[bucket, name]
        md5 = base64.b64encode(hashlib.md5(data).digest()).decode()
        return {"bucket": bucket, "name": name, "generation": "1", "size": str(len(data)), "md5Hash": md5}

    def permissions(self, request):
        return {} if self._bucket(request) in self.read_only else {"permissions": [request.query["permissions"]]}

    def get_object(self, request):
        if request.query.get("alt") != "media":
            return self._describe(*self._key(request))
        data = self.objects[self._key(request)]
        first, last = request.headers.get("range", "0-").removeprefix("bytes=").split("-")
        return data[int(first) : int(last or len(data)) + 1] if first else data[-int(last) :]

    def delete_object(self, request):
        del self.objects[self._key(request)]


def install(google):
    storage = Storage()
    google.route("storage.buckets.list", storage.list_buckets)
    google.route("storage.buckets.insert", storage.insert_bucket)
    google.route("storage.buckets.delete", storage.delete_bucket)
    google.route("storage.buckets.testIamPermissions", storage.permissions)
    google.route("storage.objects.list", storage.list_objects)
    google.route("storage.objects.insert", storage.insert_object)
    google.route("storage.objects.get", storage.get_object)
    google.route("storage.objects.delete", storage.delete_object)
    return storage
