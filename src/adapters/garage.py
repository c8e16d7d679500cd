"""Workbooks as objects in Garage, or any S3 server, addressed by path."""

import datetime as dt
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.credentials.credentials import Credentials
from minio.error import MinioException, S3Error
from minio.signer import sign_v4_s3
from minio.time import to_amz_date

from application.content import CHUNK, XLSX, Content
from application.ports.archive import Location
from domain.errors import Unavailable

SILENCE_S = 7
"""How long Garage may neither take nor give a byte. An upload must have its 503 within 10 s."""
GRACE_S = 0.5
"""How long a call waits for a Garage that is already known to be silent."""


class Garage:
    def __init__(
        self, endpoint: str, region: str, bucket: str, access_key: str, secret_key: str, *, create_bucket: bool = False
    ) -> None:
        self.bucket = bucket
        self._url = urlsplit(endpoint)
        self._region = region
        self._credentials = Credentials(access_key, secret_key)
        self._to_create = create_bucket
        self._http = urllib3.PoolManager(maxsize=32, timeout=SILENCE_S, retries=False)
        self._client = Minio(
            self._url.netloc,
            access_key=access_key,
            secret_key=secret_key,
            secure=self._url.scheme == "https",
            region=region,
            http_client=self._http,
        )
        self._client.disable_virtual_style_endpoint()  # type: ignore[no-untyped-call]
        self._answering = Event()
        self._answering.set()

    def put(self, location: Location, content: Content) -> None:
        """One streamed request, which the server checks against the SHA-256 that is already known.

        minio's `put_object` would hold megabytes of parts in memory, hash them again, and leave them behind if cut.
        """
        if self._to_create:
            self.check()
        url = self._url._replace(path=f"/{location.bucket}/{location.key}")
        now = dt.datetime.now(dt.UTC)
        headers = sign_v4_s3(
            method="PUT",
            url=url,
            region=self._region,
            headers={
                "Host": url.netloc,
                "Content-Type": XLSX,
                "Content-Length": str(content.size),
                "x-amz-content-sha256": content.checksum,
                "x-amz-date": to_amz_date(now),
            },
            credentials=self._credentials,
            content_sha256=content.checksum,
            date=now,
        )
        with self._reaching():
            reply = self._http.request(
                "PUT", url.geturl(), body=content.chunks(), headers={name: str(text) for name, text in headers.items()}
            )
            if reply.status != 200:
                raise S3Error.fromxml(reply) if reply.data.startswith(b"<?xml") else MinioException(reply.status)

    def get(self, location: Location) -> Iterator[bytes]:
        with self._reaching():
            try:
                reply = self._client.get_object(location.bucket, location.key)
            except S3Error as error:
                if error.code == "NoSuchKey":
                    return
                raise
            with reply:
                yield from reply.stream(CHUNK)

    def delete(self, location: Location) -> None:
        with self._reaching():
            self._client.remove_object(location.bucket, location.key)

    def check(self) -> None:
        with self._reaching():
            if not self._client.bucket_exists(self.bucket):
                if not self._to_create:
                    raise MinioException(f"there is no bucket {self.bucket}: create it, or set GARAGE_CRIAR_BUCKET")
                self._create()
        self._to_create = False

    def _create(self) -> None:
        try:
            self._client.make_bucket(self.bucket)
        except S3Error as error:
            if error.code != "BucketAlreadyOwnedByYou":
                raise

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """A refused key or a missing bucket is an outage too: someone will fix it, and no workbook is at fault."""
        if not self._answering.wait(GRACE_S):
            raise Unavailable("Garage") from MinioException("it is still silent")
        try:
            yield
        except urllib3.exceptions.HTTPError as error:
            self._answering.clear()
            Thread(target=self._outwait_silence, daemon=True).start()
            raise Unavailable("Garage") from error
        except MinioException as error:
            # S3Error is a frozen dataclass, to which Python cannot attach a traceback on its way up.
            raise Unavailable("Garage") from MinioException(str(error))

    def _outwait_silence(self) -> None:
        """Sits through the time-outs so that no caller has to. Any prompt reply ends it, a refusal too."""
        while not self._answering.is_set():
            asked = time.monotonic()
            with suppress(urllib3.exceptions.HTTPError):
                self._http.request("HEAD", self._url.geturl(), redirect=False)
            if time.monotonic() - asked < SILENCE_S:
                self._answering.set()
