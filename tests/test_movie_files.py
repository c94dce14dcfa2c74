import socketserver
import threading

import av
import numpy as np
import pytest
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
    np.testing.assert_allclose(movie, colour @ [0.299, 0.587, 0.114], rtol=1e-5)


def test_downscale_and_range(tmp_path, frames):
    path = write(tmp_path, "clip.mkv", frames)
    expected = frames[4:9, :30, :45].reshape(5, 6, 5, 9, 5).mean(axis=(2, 4))
    np.testing.assert_allclose(read(path, downscale=5, start=4, stop=9), expected, rtol=1e-6)
    with pytest.raises(ValueError, match="downscale must be at most 32"):
        read(path, downscale=33)
    with pytest.raises(ValueError, match="no frames from 30 on"):
        read(path, start=30)


@pytest.mark.parametrize(
    "name", [*CONTAINERS, "stack.tif", "lzw.tif", "stack.gif", "stack.png", "a.npy"]
)
def test_truncated_files_are_refused(tmp_path, frames, name):
    grain = np.random.default_rng(0).integers(24, size=frames.shape, dtype=np.uint8)
    path = write(tmp_path, name, frames + grain)  # Without it, some files are mostly padding.
    whole = path.read_bytes()
    for fraction in np.linspace(0, 0.85, 18):
        path.write_bytes(whole[: int(fraction * len(whole))])
        with pytest.raises(ValueError, match=f"{name}.*truncated"):
            read(path)


@pytest.mark.parametrize("name", ["clip.ogv", "clip.wmv", "clip.y4m", "clip.mpg"])
def test_stop_reads_what_a_truncated_video_still_holds(tmp_path, frames, name):
    path = write(tmp_path, name, np.tile(frames, (5, 1, 1)))
    expected = read(path, stop=10)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5 + 1])
    with pytest.raises(ValueError, match="truncated"):
        read(path)
    np.testing.assert_array_equal(read(path, stop=10), expected)


def test_a_transport_stream_cut_within_a_packet_is_refused(tmp_path, frames):
    path = write_video(tmp_path / "clip.ts", frames, "mpeg2video", "yuv420p", {})
    assert read(path).shape == frames.shape
    path.write_bytes(path.read_bytes()[: 188 * 30 + 7])
    with pytest.raises(ValueError, match="truncated"):
        read(path)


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
