"""Image archives for tests."""

import hashlib
import io
import json
import tarfile

OCI = "application/vnd.oci.image"


def write_tar(path, members):
    with tarfile.open(path, "w") as tar:
        for name, content in members.items():
            data = content if isinstance(content, bytes) else json.dumps(content).encode()
            header = tarfile.TarInfo(name)
            header.size = len(data)
            tar.addfile(header, io.BytesIO(data))
    return path


def to_oci(saved, path, name):
    """Rewrite an archive from `image_build.pack` in the OCI layout."""
    members = {"oci-layout": {"imageLayoutVersion": "1.0.0"}}

    def blob(kind, data):
        digest = hashlib.sha256(data).hexdigest()
        members[f"blobs/sha256/{digest}"] = data
        return {"mediaType": f"{OCI}.{kind}", "digest": f"sha256:{digest}", "size": len(data)}

    with tarfile.open(saved) as tar:
        config = blob("config.v1+json", tar.extractfile("config.json").read())
        layer = blob("layer.v1.tar", tar.extractfile("layer.tar").read())
    manifest = blob("manifest.v1+json", json.dumps({"schemaVersion": 2, "config": config, "layers": [layer]}).encode())
    manifest["annotations"] = {"org.opencontainers.image.ref.name": name}
    return write_tar(path, members | {"index.json": {"schemaVersion": 2, "manifests": [manifest]}})
