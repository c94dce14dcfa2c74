import pickle
import socketserver
import sys
import threading

import av
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import gaussib as gb

read = gb.movies.read
CONTAINERS = {
    "clip.mp4": ("libx264", "yuv420p", {}),
    "streaming.mp4": ("libx264", "yuv420p", {"movflags": "faststart"}),
    "clip.mov": ("mpeg4", "yuv420p", {}),
    "clip.mkv": ("ffv1", "gray", {}),
    "clip.webm": ("libvpx", "yuv420p", {}),
    "clip.avi": ("mjpeg", "yuvj420p", {}),
    "clip.ogv": ("libvpx", "yuv420p", {}),
    "clip.wmv": ("wmv2", "yuv420p", {}),
    "clip.y4m": ("rawvideo", "yuv420p", {}),
    "clip.mpg": ("mpeg2video", "yuv420p", {}),
}
WITH_LENGTH = ["clip.mp4", "streaming.mp4", "clip.mov", "clip.mkv", "clip.webm", "clip.avi"]
LUMA = [0.299, 0.587, 0.114]
FINE = {codec: {"qmax": "2"} for codec in ("mpeg4", "mjpeg", "wmv2", "mpeg2video")}


@pytest.fixture(scope="module")
def frames():
    time, y, x = np.ogrid[:30, :32, :48]
    return (128 + 100 * np.sin(x / 7 + time / 3) * np.cos(y / 9)).astype(np.uint8)


def write_video(path, frames, codec, pixels, options, sound_seconds=0):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, rate=20, options=FINE.get(codec, {}))
        stream.codec_context.height, stream.codec_context.width = frames.shape[1:]
        stream.codec_context.pix_fmt = pixels
        if sound_seconds:
            sound = container.add_stream("aac", rate=8000, layout="mono")
            silence = np.zeros((1, 8000 * sound_seconds), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, format="fltp", layout="mono")
            samples.sample_rate, samples.pts = 8000, 0
            container.mux(sound.encode(samples) + sound.encode())
        source = "gray" if frames.dtype == np.uint8 else "gray16le"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format=source)))
        container.mux(stream.encode())
    return path


def write(folder, name, frames):
    path = folder / name
    if name in CONTAINERS:
        write_video(path, frames, *CONTAINERS[name])
    elif path.suffix == ".npy":
        np.save(path, frames)
    else:
        first, *rest = map(Image.fromarray, frames)
        first.save(
            path,
            save_all=True,
            append_images=rest,
            compression="tiff_lzw" if "lzw" in name else None,
        )
    return path


@pytest.mark.parametrize("name", CONTAINERS)
def test_videos(tmp_path, frames, name):
    movie = read(write(tmp_path, name, frames))
    assert movie.shape == frames.shape
    assert movie.dtype == np.uint8
    assert np.abs(movie - frames.astype(float)).mean() <= (0 if name == "clip.mkv" else 3)


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_tiny_video_is_not_taken_for_a_truncated_one(tmp_path, name):
    assert len(read(write(tmp_path, name, np.zeros((2, 16, 16), np.uint8)))) == 2


def test_an_ogg_of_one_page_is_whole(tmp_path, frames):
    assert len(read(write(tmp_path, "clip.ogv", frames[:1]))) == 1


def test_a_gif_cut_between_frames_is_refused(tmp_path, frames):
    path = write(tmp_path, "stack.gif", frames)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match="ends after 30 frames"):
        read(path)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv"])
def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path, frames, name):
    path = write_video(tmp_path / name, frames, *CONTAINERS[name], sound_seconds=3)
    assert read(path).shape == frames.shape


@pytest.mark.parametrize("name", ["clip.mkv", "stack.tif", "stack.npy"])
def test_sixteen_bits_are_kept(tmp_path, frames, name):
    deep = frames.astype(np.uint16) * 256 + 3
    if name == "clip.mkv":
        path = write_video(tmp_path / name, deep, "ffv1", "gray16le", {})
    else:
        path = write(tmp_path, name, deep)
    np.testing.assert_array_equal(read(path), deep)


@pytest.mark.parametrize("name", ["stack.tif", "Été [1].TIFF", "stack.gif", "stack.png", "a.npy"])
def test_stacks(tmp_path, frames, name):
    np.testing.assert_allclose(read(str(write(tmp_path, name, frames))), frames, atol=1e-4)


def test_folders_patterns_and_lists(tmp_path, frames):
    for i, frame in enumerate(frames):
        Image.fromarray(frame).save(tmp_path / f"frame{i}.png")
    (tmp_path / "notes.txt").write_text("not a frame")
    (tmp_path / "._frame0.png").write_text("left by macOS")
    np.testing.assert_array_equal(read(tmp_path), frames)
    np.testing.assert_array_equal(read(tmp_path / "frame*.png"), frames)
    chosen = [tmp_path / "frame9.png", tmp_path / "frame1.png"]
    np.testing.assert_array_equal(read(chosen), frames[[9, 1]])
    Image.fromarray(frames[0, :8]).save(tmp_path / "frame30.png")
    with pytest.raises(ValueError, match=r"frame30.png has one of \(8, 48\)"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["colour.npy", "colour.tif"])
def test_colour_becomes_luma(tmp_path, name):
    colour = np.random.default_rng(0).integers(256, size=(3, 5, 6, 3), dtype=np.uint8)
    movie = read(write(tmp_path, name, colour))
    np.testing.assert_allclose(movie, colour @ LUMA, rtol=1e-5)


@pytest.mark.parametrize("name", ["a.tif", "planar.tif", "a.png", "alpha.png", "a.ppm"])
def test_sixteen_bit_colour_keeps_its_low_byte(tmp_path, name):
    colour = np.random.default_rng(0).integers(2**16, size=(5, 6, 4), dtype=np.uint16)
    path, rgb = tmp_path / name, colour[..., :3].copy()
    if name == "planar.tif":
        tifffile.imwrite(path, np.moveaxis(rgb, 2, 0), photometric="rgb", planarconfig="separate")
    elif name == "a.ppm":
        path.write_bytes(b"P6 6 5 65535\n" + rgb.astype(">u2").tobytes())
    else:
        imagecodecs.imwrite(path, colour if name == "alpha.png" else rgb)
    np.testing.assert_allclose(read(path), [rgb @ LUMA], rtol=1e-6)


@pytest.mark.parametrize("dtype", ["i1", "i2", ">u2", "u4", "i8", "f2", "f8"])
@pytest.mark.parametrize("options", [{}, {"compression": "zlib", "tile": (16, 16)}])
def test_tiff_pixels_are_as_stored(tmp_path, dtype, options):
    stored = np.random.default_rng(0).integers(-(2**40), 2**40, (6, 20, 18))
    stored = (stored / 2**30 if "f" in dtype else stored).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", stored, **options)
    movie = read(tmp_path / "a.tif")
    assert movie.dtype == stored.dtype.newbyteorder("=")
    np.testing.assert_array_equal(movie, stored)


@pytest.mark.parametrize(
    "options",
    [
        {"ome": True},
        {"imagej": True},
        {"imagej": True, "truncate": True},  # as a stack above 4 GB
        {"imagej": True, "colormap": np.arange(768, dtype=np.uint16).reshape(3, 256)},
    ],
)
def test_stacks_of_microscopes(tmp_path, frames, options):
    tifffile.imwrite(tmp_path / "a.tif", frames, metadata={"axes": "TYX"}, **options)
    np.testing.assert_array_equal(read(tmp_path / "a.tif"), frames)


def test_a_tiff_that_was_written_in_parts(tmp_path, frames):
    for part in frames[:10], frames[10], frames[11:]:
        tifffile.imwrite(tmp_path / "a.tif", part, append=True)
    np.testing.assert_array_equal(read(tmp_path / "a.tif"), frames)


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files")
def test_a_tiff_too_large_for_memory_is_refused_at_once_and_read_in_parts(tmp_path):
    path = tmp_path / "a.tif"  # A sparse file of 1 TB.
    shape = (2**18, 2048, 2048)
    tifffile.imwrite(
        path, shape=shape, dtype="u1", imagej=True, truncate=True, metadata={"axes": "TYX"}
    )
    with pytest.raises(ValueError, match=r"262144 frames.*start and stop"):
        read(path)
    assert read(path, start=2**17, stop=2**17 + 2).shape == (2, 2048, 2048)


def test_a_palette_is_looked_up(tmp_path, frames):
    image = Image.fromarray(frames[0])
    image.putpalette(np.arange(256, dtype=np.uint8)[::-1].repeat(3).tobytes())
    image.save(tmp_path / "a.tif")
    np.testing.assert_allclose(read(tmp_path / "a.tif"), 255 - frames[:1], rtol=1e-6)


@pytest.mark.parametrize("kind", ["ome", "imagej"])
@pytest.mark.parametrize("axes", ["TCYX", "TZYX"])
def test_channels_and_slices_do_not_pass_for_time(tmp_path, frames, kind, axes):
    path, both = tmp_path / "a.tif", np.stack([frames, 255 - frames], axis=1)
    tifffile.imwrite(path, both, metadata={"axes": axes}, **{kind: True})
    with pytest.raises(ValueError, match=r"'time': 30, '(channel|depth)': 2.*tifffile.imread"):
        read(path)
    np.testing.assert_array_equal(gb.movies.patches(tifffile.imread(path)[:, 0]).frames, frames)


def test_samples_that_are_no_colours_are_refused(tmp_path, frames):
    both = np.stack([frames, frames], axis=-1)
    options = {"photometric": "minisblack", "planarconfig": "contig"}
    tifffile.imwrite(tmp_path / "a.tif", both, extrasamples=["unspecified"], **options)
    with pytest.raises(ValueError, match="2 MINISBLACK samples a pixel"):
        read(tmp_path / "a.tif")
    tifffile.imwrite(tmp_path / "a.tif", both, extrasamples=["unassalpha"], **options)
    np.testing.assert_array_equal(read(tmp_path / "a.tif"), frames)


@pytest.mark.parametrize(
    ("pixels", "bits"), [("yuv420p", 8), ("yuv444p10le", 10), ("gray12le", 12)]
)
def test_full_range_video_is_as_stored(tmp_path, pixels, bits):
    ramp = np.linspace(0, 2**bits - 1, 250).astype(np.uint8 if bits == 8 else np.uint16)
    frame = av.VideoFrame(250, 16, pixels)
    for plane in frame.planes:
        values = np.frombuffer(plane, ramp.dtype).reshape(plane.height, -1)
        values[:, : plane.width] = ramp[: plane.width]
    with av.open(tmp_path / "clip.mkv", "w") as container:
        stream = container.add_stream("ffv1", rate=20)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = 250, 16, pixels
        codec.color_range = frame.color_range = 2
        container.mux(stream.encode(frame) + stream.encode())
    np.testing.assert_array_equal(read(tmp_path / "clip.mkv"), np.tile(ramp, (1, 16, 1)))


def test_frames_know_that_they_are_a_movie_while_time_is_first(tmp_path, frames):
    movie = read(write(tmp_path, "a.tif", frames))
    same = [movie[5:, ::2], np.log1p(movie / 255), movie.astype(float), movie.swapaxes(1, 2)]
    same += [movie[::-1], movie[:, :1], pickle.loads(pickle.dumps(movie))]
    assert all(each.is_movie for each in same)
    others = [movie[None], movie.swapaxes(0, 1).copy(), movie.reshape(30, -1).T[..., None]]
    assert not any(getattr(each, "is_movie", False) for each in others)
    assert type(movie[:, 0]) is type(movie.mean(axis=0)) is np.ndarray
    assert type(movie.mean()) is np.float64


def test_downscale_and_range(tmp_path, frames):
    path = write(tmp_path, "clip.mkv", frames)
    expected = frames[4:9, :30, :45].reshape(5, 6, 5, 9, 5).mean(axis=(2, 4))
    np.testing.assert_allclose(read(path, downscale=5, start=4, stop=9), expected, rtol=1e-6)
    with pytest.raises(ValueError, match="downscale must be at most 32"):
        read(path, downscale=33)
    with pytest.raises(ValueError, match="no frames from 30 on"):
        read(path, start=30)


@pytest.mark.parametrize(
    "name", [*WITH_LENGTH, "stack.tif", "lzw.tif", "stack.gif", "stack.png", "a.npy"]
)
def test_truncated_files_are_refused(tmp_path, frames, name):
    grain = np.random.default_rng(0).integers(24, size=frames.shape, dtype=np.uint8)
    path = write(tmp_path, name, frames + grain)  # Without it, some files are mostly padding.
    whole = path.read_bytes()
    for fraction in np.linspace(0, 0.85, 18):
        path.write_bytes(whole[: int(fraction * len(whole))])
        with pytest.raises(ValueError, match=f"{name}.*truncated"):
            read(path)


@pytest.mark.parametrize("name", ["streaming.mp4", "clip.mkv", "clip.webm", "clip.avi"])
def test_stop_reads_what_a_truncated_video_still_holds(tmp_path, frames, name):
    path = write(tmp_path, name, np.tile(frames, (5, 1, 1)))
    expected = read(path, stop=10)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5 + 1])
    with pytest.raises(ValueError, match="truncated"):
        read(path)
    np.testing.assert_array_equal(read(path, stop=10), expected)


def test_a_video_cut_between_frames_is_refused(tmp_path, frames):
    path = write(tmp_path, "streaming.mp4", frames)
    with av.open(path) as container:
        boundary = [packet.pos for packet in container.demux()][20]
    path.write_bytes(path.read_bytes()[:boundary])
    with pytest.raises(ValueError, match="truncated"):
        read(path)


@pytest.mark.parametrize("name", ["a.mp4", "a.txt", "a.png", "a.npy", "a"])
def test_other_files_are_refused(tmp_path, name):
    (tmp_path / name).write_text("time,value\n" + "1,2\n" * 2000)
    with pytest.raises(ValueError, match="cannot read"):
        read(tmp_path / name)


def test_wrong_contents_are_named(tmp_path, frames):
    with pytest.raises(ValueError, match="holds no images"):
        read(tmp_path)
    with pytest.raises(FileNotFoundError):
        read(tmp_path / "missing.mp4")
    with pytest.raises(TypeError, match="path must be"):
        read(frames)
    with pytest.raises(ValueError, match=r"found uint8 of shape \(32, 48\)"):
        read(write(tmp_path, "flat.npy", frames[0]))
    Image.fromarray(frames[0]).save(tmp_path / "big.tif", description="ImageJ=1.54\nimages=900\n")
    with pytest.raises(ValueError, match="1 of its 900 pages"):
        read(tmp_path / "big.tif")


def test_only_local_files_are_opened(tmp_path):
    visits = []
    with socketserver.TCPServer(("127.0.0.1", 0), lambda *visit: visits.append(visit)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_address[1]}/clip.ts"
        playlist = tmp_path / "list.m3u8"
        playlist.write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n"
        )
        with pytest.raises(FileNotFoundError, match="local file"):
            read(address)
        with pytest.raises(ValueError, match="cannot read"):
            read(playlist)
        server.shutdown()
    assert not visits
