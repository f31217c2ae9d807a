"""Self-signed Ed25519 certificates, and TLS contexts that trust exactly one of them."""

import os
import secrets
import ssl
import sys
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from p2p_selbu.errors import Problem, Unreachable


class Credentials:
    """A key and its certificate, in the form that `ssl` takes."""

    def __init__(self, private_key: Ed25519PrivateKey) -> None:
        key = private_key.public_key()
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, key.public_bytes_raw().hex())])
        certificate = x509.CertificateBuilder(
            issuer_name=name,
            subject_name=name,
            public_key=key,
            serial_number=1,
            # Clocks are wrong at parties.
            not_valid_before=datetime(1970, 1, 1),
            not_valid_after=datetime(9999, 12, 31, 23, 59, 59),
        ).sign(private_key, None)
        self.certificate = certificate.public_bytes(serialization.Encoding.DER)
        # `ssl` reads a key only from a file, so it gets one that is worthless without this process.
        self._passphrase = secrets.token_hex(32).encode()
        self._pem = certificate.public_bytes(serialization.Encoding.PEM) + private_key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.BestAvailableEncryption(self._passphrase),
        )

    def context(self, trusted: bytes, *, server: bool) -> ssl.SSLContext:
        """Make a TLS context that trusts only this certificate.

        It is for one link: a shared one would go on trusting every earlier peer.
        """
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if server else ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        context.check_hostname = False
        context.verify_mode = ssl.CERT_REQUIRED
        if server:
            context.num_tickets = 0
        try:
            context.load_verify_locations(cadata=trusted)
        except ssl.SSLError:
            raise Unreachable("link.not-selbu", detail="TLS cannot load the certificate") from None
        try:
            self._load_into(context)
        except ssl.SSLError as error:
            raise Problem("link.no-tls", library=ssl.OPENSSL_VERSION, reason=error) from None
        except OSError as error:
            raise Problem("link.no-temp", reason=error.strerror or error) from None
        return context

    def _load_into(self, context: ssl.SSLContext) -> None:
        if sys.platform == "linux":
            # A file in memory works on a full or read-only disk. Not every Python build has them.
            with suppress(OSError, AttributeError), open(os.memfd_create("selbu-p2p"), "wb", 0) as file:
                file.write(self._pem)
                context.load_cert_chain(f"/proc/self/fd/{file.fileno()}", password=self._passphrase)
                return
        with tempfile.TemporaryDirectory(prefix="selbu-p2p-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "link.pem")
            path.write_bytes(self._pem)
            context.load_cert_chain(path, password=self._passphrase)


def key_of(certificate: bytes) -> bytes:
    """The raw Ed25519 key in a peer's certificate."""
    try:
        key = x509.load_der_x509_certificate(certificate).public_key()
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion):
        raise Unreachable("link.not-selbu", detail="the certificate is not X.509 in DER") from None
    if not isinstance(key, Ed25519PublicKey):
        raise Unreachable("link.not-selbu", detail="the certificate's key is not Ed25519")
    return key.public_bytes_raw()
