"""Reads one storage file of a bag.

A ROS 2 bag's metadata.yaml is not trusted for topics: a power cut leaves none, and where its QoS
text differs from the file's, `rosbags` silently yields no messages.
"""

import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard
from mcap.reader import NonSeekingReader
from rosbags import rosbag1, rosbag2

from gasleak_ros.errors import InputError
from gasleak_ros.recordings.recording import CutShortError

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MCAP_MAGIC = b"\x89MCAP0\r\n"

Stored = tuple[str, int, bytes]  # topic, time received, serialised message


@dataclass(frozen=True)
class Topic:
    name: str
    type: str
    count: int


def list_topics(path: Path) -> list[Topic]:
    with _unpacked(path) as file:
        if _is_cut_mcap(file):
            counts: Counter[tuple[str, str]] = Counter()
            with suppress(CutShortError):
                counts.update((topic, kind) for kind, (topic, _, _) in _salvage(file))
            return [Topic(*key, count) for key, count in counts.items()]
        with _reader(file) as reader:
            return [Topic(c.topic, c.msgtype, c.msgcount) for c in reader.connections]


def read_messages(path: Path, topics: Collection[str]) -> Iterator[Stored]:
    with _unpacked(path) as file:
        if _is_cut_mcap(file):
            yield from (stored for _, stored in _salvage(file) if stored[0] in topics)
            return
        with _reader(file) as reader:
            wanted = [c for c in reader.connections if c.topic in topics]
            try:
                for connection, time_ns, data in reader.messages(wanted) if wanted else ():
                    if data[:4] == ZSTD_MAGIC:
                        data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
                    yield connection.topic, time_ns, data
            except Exception as error:  # Damage surfaces as any of five libraries' errors.
                raise CutShortError(f"{path.name} is damaged: {error}") from error


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    if path.suffix.lower() != ".zstd":
        yield path
        return
    with TemporaryDirectory() as folder:
        file = Path(folder, path.stem)
        try:
            with zstandard.open(path) as packed, file.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except zstandard.ZstdError as error:
            raise InputError(f"{path.name} cannot be decompressed: {error}") from error
        yield file


@contextmanager
def _reader(file: Path) -> Iterator[rosbag1.Reader | rosbag2.Reader]:
    try:
        reader = rosbag1.Reader(file) if file.suffix.lower() == ".bag" else rosbag2.Reader(file)
        reader.open()
    except Exception as error:  # As above.
        raise InputError(f"{file.name} is not a readable ROS bag: {error}") from error
    try:
        yield reader
    finally:
        reader.close()


def _is_cut_mcap(file: Path) -> bool:
    with file.open("rb") as stream:
        if stream.read(len(MCAP_MAGIC)) != MCAP_MAGIC:
            return False
        stream.seek(-len(MCAP_MAGIC), 2)
        return stream.read() != MCAP_MAGIC


def _salvage(file: Path) -> Iterator[tuple[str, Stored]]:
    """The types and messages of an MCAP that has lost its end, and so its index."""
    with file.open("rb") as stream, suppress(Exception):
        for schema, channel, message in NonSeekingReader(stream).iter_messages(
            log_time_order=False
        ):
            yield schema.name if schema else "", (channel.topic, message.log_time, message.data)
    raise CutShortError(f"{file.name} was cut off before its end; `mcap recover` can reindex it")
