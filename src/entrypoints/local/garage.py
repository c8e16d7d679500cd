"""A private Garage of one node, with durability on."""

from pathlib import Path

from entrypoints.local.daemon import Daemon, run
from entrypoints.local.ports import HOST, listening

REGION = "garage"

CONFIG = """\
metadata_dir = "garage/meta"
data_dir = "garage/data"
db_engine = "sqlite"
metadata_fsync = true
data_fsync = true
compression_level = "none"
replication_factor = 1
rpc_bind_addr = "{host}:{rpc_port}"
rpc_public_addr = "{host}:{rpc_port}"
rpc_secret = "{rpc_secret}"

[s3_api]
s3_region = "{region}"
api_bind_addr = "{host}:{port}"
"""


class Garage(Daemon):
    def __init__(
        self, programs: Path, folder: Path, port: int, rpc_port: int, rpc_secret: str, access_key: str, secret_key: str
    ) -> None:
        self.port = port
        self.endpoint = f"http://{HOST}:{port}"
        self.access_key = access_key
        self.secret_key = secret_key
        (folder / "garage").mkdir(mode=0o700, exist_ok=True)
        config = folder / "garage.toml"
        config.touch(mode=0o600)
        config.write_text(CONFIG.format(host=HOST, port=port, rpc_port=rpc_port, rpc_secret=rpc_secret, region=REGION))
        self._cli = (programs / "garage", "-c", config)
        super().__init__(
            "Garage",
            [*self._cli, "server"],
            folder / "garage.log",
            ready=lambda: listening(port) and listening(rpc_port),
            options={"cwd": folder, "env": {"RUST_LOG": "warn", "NO_COLOR": "1"}},
            grace_s=2,  # It lingers for 10 s on idle connections, and all that it acknowledged is on disk.
        )

    def admin(self, *arguments: str) -> str:
        """Runs the `garage` command on this node."""
        return run(*self._cli, *arguments, **self.options)

    def set_up(self) -> None:
        """Each step fails if it is repeated, so each is taken only when it is missing."""
        if "layout version: 0" in self.admin("layout", "show"):
            node = self.admin("node", "id", "-q").partition("@")[0]
            self.admin("layout", "assign", "-z", "local", "-c", "1G", node)
            self.admin("layout", "apply", "--version", "1")
        if self.access_key not in self.admin("key", "list"):
            self.admin("key", "import", "--yes", "-n", "bi-comercial", self.access_key, self.secret_key)

    def provide_bucket(self, name: str) -> None:
        if name not in self.admin("bucket", "list").split():
            self.admin("bucket", "create", name)
        self.admin("bucket", "allow", "--read", "--write", "--owner", name, "--key", self.access_key)
