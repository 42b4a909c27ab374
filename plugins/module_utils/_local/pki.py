"""A cluster's certificate authorities, certificates and kubeconfigs, kept in one private directory."""

from __future__ import annotations

import base64
import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from .._files import write_private

# Three authorities, so that a certificate for the API opens neither etcd nor the metrics server.
CLUSTER_CA, ETCD_CA, PROXY_CA = "ca", "etcd-ca", "front-proxy-ca"
LIFETIME = datetime.timedelta(days=3650)


@dataclass(frozen=True)
class Pki:
    directory: Path

    def cert(self, name: str) -> Path:
        return self.directory / f"{name}.crt"

    def key(self, name: str) -> Path:
        return self.directory / f"{name}.key"

    def kubeconfig(self, name: str) -> Path:
        return self.directory / f"{name}.kubeconfig"

    def new_key(self, name: str) -> ec.EllipticCurvePrivateKey:
        key = ec.generate_private_key(ec.SECP256R1())
        pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
        write_private(self.key(name), pem.decode())
        return key

    def new_authority(self, name: str) -> None:
        key, subject = self.new_key(name), _subject(f"scalebench-{name}")
        draft = _draft(subject, key, authority=True).issuer_name(subject)
        self._save(name, draft.sign(key, hashes.SHA256()))

    def issue(
        self, name: str, user: str, *, group: str = "", hosts: Sequence[str | IPv4Address] = (), by: str = CLUSTER_CA
    ) -> None:
        """A client certificate, which is also a server's if `hosts` are given."""
        signer = serialization.load_pem_private_key(self.key(by).read_bytes(), None)
        assert isinstance(signer, ec.EllipticCurvePrivateKey)
        draft = (
            _draft(_subject(user, group), self.new_key(name), authority=False)
            .issuer_name(x509.load_pem_x509_certificate(self.cert(by).read_bytes()).subject)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
        )
        usages = [ExtendedKeyUsageOID.CLIENT_AUTH]
        if hosts:
            usages.append(ExtendedKeyUsageOID.SERVER_AUTH)
            names = [x509.DNSName(host) if isinstance(host, str) else x509.IPAddress(host) for host in hosts]
            draft = draft.add_extension(x509.SubjectAlternativeName(names), critical=False)
        draft = draft.add_extension(x509.ExtendedKeyUsage(usages), critical=False)
        self._save(name, draft.sign(signer, hashes.SHA256()))

    def enrol(self, name: str, user: str, server: str, *, group: str = "", context: str = "local") -> None:
        """Issue a client certificate, and write a kubeconfig that holds all that is needed to use it."""
        self.issue(name, user, group=group)
        cluster = {"server": server, "certificate-authority-data": _inline(self.cert(CLUSTER_CA))}
        identity = {"client-certificate-data": _inline(self.cert(name)), "client-key-data": _inline(self.key(name))}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": context, "cluster": cluster}],
            "users": [{"name": context, "user": identity}],
            "contexts": [{"name": context, "context": {"cluster": context, "user": context}}],
            "current-context": context,
        }
        write_private(self.kubeconfig(name), json.dumps(config, indent=2) + "\n")

    def _save(self, name: str, certificate: x509.Certificate) -> None:
        write_private(self.cert(name), certificate.public_bytes(serialization.Encoding.PEM).decode())


def _subject(user: str, group: str = "") -> x509.Name:
    parts = ((NameOID.ORGANIZATION_NAME, group), (NameOID.COMMON_NAME, user))
    return x509.Name([x509.NameAttribute(oid, value) for oid, value in parts if value])


def _draft(subject: x509.Name, key: ec.EllipticCurvePrivateKey, *, authority: bool) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.UTC)
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=authority,
        crl_sign=authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=1))
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.BasicConstraints(ca=authority, path_length=None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _inline(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()
