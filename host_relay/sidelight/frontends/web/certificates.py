"""Reading a certificate, and making a private root for phones to trust."""

import ipaddress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from sidelight.errors import UserError
from sidelight.files import write_atomically
from sidelight.frontends.web.listener import private_certificate_path
from sidelight.paths import settings_dir

_LIFE = timedelta(days=800)  # iOS refuses more than 825
_RENEW_WITHIN = timedelta(days=30)
_PEM = serialization.Encoding.PEM


def root_path() -> Path:
    """What a phone installs. It holds no secret."""
    return settings_dir() / "web-root.crt"


def names_in(certificate: Path) -> list[str]:
    """The hosts that it is for. Raises UserError."""
    try:
        extensions = x509.load_pem_x509_certificate(certificate.read_bytes()).extensions
        names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (ValueError, x509.ExtensionNotFound) as error:
        raise UserError(f"{certificate} is not a PEM certificate that names a host.") from error
    return [str(n.value).lower() for n in names if isinstance(n, x509.DNSName | x509.IPAddress)]


def root_fingerprint() -> str:
    root = x509.load_pem_x509_certificate(root_path().read_bytes())
    return root.fingerprint(hashes.SHA256()).hex(" ").upper()


def has_private_root(host: str) -> bool:
    """Whether there is one for that host, which will last a while yet."""
    try:
        root = x509.load_pem_x509_certificate(root_path().read_bytes())
        is_for_host = names_in(private_certificate_path()) == [host]
    except (OSError, ValueError, UserError):
        return False
    return is_for_host and root.not_valid_after_utc > datetime.now(UTC) + _RENEW_WITHIN


def make_private_root(host: str) -> None:
    """The root may vouch only for that host, and its key is never stored: it signs nothing more."""
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    now = datetime.now(UTC)
    issuer = _named(f"Sidelight root {now:%Y-%m-%d %H:%M}")
    name, constraints = _limited_to(host)

    def draft(subject: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
        is_root = key is root_key
        authority = x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key())
        usage = x509.KeyUsage(
            digital_signature=not is_root, key_cert_sign=is_root, crl_sign=is_root,
            content_commitment=False, key_encipherment=False, data_encipherment=False,
            key_agreement=False, encipher_only=False, decipher_only=False,
        )  # fmt: skip
        return (
            x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number())
            .not_valid_before(now - timedelta(days=1))
            .not_valid_after(now + _LIFE)
            .add_extension(x509.BasicConstraints(is_root, 0 if is_root else None), critical=True)
            .add_extension(usage, critical=True)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
            .add_extension(authority, critical=False)
        )

    drafts = (
        draft(issuer, root_key).add_extension(constraints, critical=True),
        draft(_named("Sidelight page"), key).add_extension(
            x509.SubjectAlternativeName([name]), critical=False
        ),
    )
    root, server = (it.sign(root_key, hashes.SHA256()).public_bytes(_PEM) for it in drafts)
    secret = key.private_bytes(
        _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    write_atomically(root_path(), root)
    write_atomically(private_certificate_path(), server + secret)


def _limited_to(host: str) -> tuple[x509.GeneralName, x509.NameConstraints]:
    """A kind of name that a constraint leaves out would be unlimited, so both kinds are named."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        every_address = [x509.IPAddress(ipaddress.ip_network(it)) for it in ("0.0.0.0/0", "::/0")]
        return x509.DNSName(host), x509.NameConstraints([x509.DNSName(host)], every_address)
    permitted = [x509.IPAddress(ipaddress.ip_network(address)), x509.DNSName("invalid")]
    return x509.IPAddress(address), x509.NameConstraints(permitted, None)


def _named(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])
