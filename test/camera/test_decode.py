from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from gasleak_ros.camera.decode import decode_file, decode_raw
from gasleak_ros.camera.frame import Frame
from gasleak_ros.errors import InputError

RAMP = np.arange(29000, 29256, dtype=np.uint16).reshape(16, 16)


def message(pixels, encoding, big_endian=False, padding=0):
    rows = [row.astype(row.dtype.newbyteorder("<>"[big_endian])).tobytes() for row in pixels]
    return SimpleNamespace(
        height=len(pixels),
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=big_endian,
        step=len(rows[0]) + padding,
        data=b"".join(row + b"\xff" * padding for row in rows),
    )


@given(
    arrays(np.uint16, array_shapes(min_dims=2, max_dims=2)),
    st.sampled_from(["mono16", "16UC1"]),
    st.booleans(),
    st.integers(0, 7),
)
def test_any_byte_order_and_padding_decodes_exactly(pixels, encoding, big_endian, padding):
    decoded = decode_raw(message(pixels, encoding, big_endian, padding))
    assert decoded.dtype == np.uint16
    np.testing.assert_array_equal(decoded, pixels)


@pytest.mark.parametrize(("encoding", "channels"), [("rgb8", 3), ("bgra8", 4)])
def test_grey_stored_as_colour_is_grey(encoding, channels):
    grey = RAMP.astype(np.uint8)
    np.testing.assert_array_equal(decode_raw(message(np.dstack([grey] * channels), encoding)), grey)


def test_false_colour_is_refused():
    with pytest.raises(InputError, match="palette"):
        decode_raw(message(cv2.applyColorMap(RAMP.astype(np.uint8), cv2.COLORMAP_INFERNO), "bgr8"))


def test_a_buffer_one_byte_short_is_explained():
    short = message(RAMP, "mono16")
    short.data = short.data[:-1]
    with pytest.raises(InputError, match="511 bytes"):
        decode_raw(short)


def test_an_unknown_encoding_is_named():
    with pytest.raises(InputError, match="bayer_rggb16"):
        decode_raw(message(RAMP, "bayer_rggb16"))


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
def test_files_keep_16_bits(suffix):
    np.testing.assert_array_equal(decode_file(cv2.imencode(suffix, RAMP)[1]), RAMP)


@pytest.mark.parametrize("shape", [(2, 2), (4097, 4000), (40, 400)])
def test_sizes_past_the_limits_are_refused(shape):
    with pytest.raises(InputError, match="each side must be"):
        Frame(0, np.zeros(shape, np.uint8))
