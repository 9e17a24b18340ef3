"""Throw-away certificates for servers on the loopback address, made with openssl."""

import base64
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path


def issue(folder, name, subject=None, authority=None, hosts=None):
    """With no authority, it makes one."""
    identity = Identity(Path(folder, f"{name}.crt"), Path(folder, f"{name}.key"))
    request = ["openssl", "req", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    request += ["-nodes", "-keyout", identity.key, "-subj", subject or f"/CN={name}"]
    signer = ["-signkey", identity.key]
    extensions = "basicConstraints=critical,CA:TRUE"
    if authority:
        signer = ["-CA", authority.certificate, "-CAkey", authority.key, "-CAcreateserial"]
        extensions = f"subjectAltName={hosts}" if hosts else "extendedKeyUsage=clientAuth"
    settings = Path(folder, f"{name}.cnf")
    settings.write_text(extensions)
    subprocess.run(
        ["openssl", "x509", "-req", "-sha256", "-days", "2", "-extfile", settings, *signer]
        + ["-out", identity.certificate],
        input=subprocess.run(request, capture_output=True, check=True).stdout,
        capture_output=True,
        check=True,
    )
    return identity


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()
