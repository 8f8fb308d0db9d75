"""One contestant's frames of many points, for benchmark_card.py.

    python -m scripts.point_peers NAME still|moving COUNT

It prints the median milliseconds of a frame: handing the points over, drawing them 2 px wide at
1280×720 from a camera that turns, and waiting. Moving points are another array in every frame.
`bare compute` and `bare mapped` are the least that OpenGL can do, and show what a machine allows.
"""

import ctypes
import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

WIDTH, HEIGHT = 1280, 720
TURN = 0.02  # radians a frame

Points = np.ndarray[Any, Any]
Contestant = tuple[Callable[[int], object], Callable[[], Any]]  # draws a frame; reads the last

_COUNTING = """#version 430
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer Points { float numbers[]; };
layout(std430, binding = 1) buffer Counts { uint counts[]; };
uniform float yaw;
uniform uint total;
void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= total) return;
    vec3 p = vec3(numbers[3u * index], numbers[3u * index + 1u], numbers[3u * index + 2u]);
    p.xz = mat2(cos(yaw), sin(yaw), -sin(yaw), cos(yaw)) * p.xz;
    ivec2 pixel = ivec2(vec2(640, 360) + 1400.0 * p.xy / (4.0 - p.z));
    if (pixel == clamp(pixel, ivec2(0), ivec2(1279, 719))) {
        atomicAdd(counts[1280 * pixel.y + pixel.x], 1u);
    }
}"""
_SHADING = """#version 430
layout(local_size_x = 256) in;
layout(std430, binding = 1) buffer Counts { uint counts[]; };
layout(std430, binding = 2) writeonly buffer Pixels { uint pixels[]; };
uniform float exposure;
void main() {
    uint index = gl_GlobalInvocationID.x;
    pixels[index] = packUnorm4x8(vec4(1.0 - exp(-exposure * float(counts[index]))));
    counts[index] = 0u;
}"""
_CHUNK = 2**23  # points in one buffer, which every driver can bind whole


def clumps(count: int) -> Points:
    """Sixty-four clumps, as real data has, in no order."""
    random = np.random.default_rng(0)
    centres = random.normal(0, 0.28, (64, 3)).astype("f4")
    points = np.empty((count, 3), "f4")
    for first in range(0, count, 10**6):
        part = points[first : first + 10**6]
        part[:] = 0.09 * random.standard_normal(part.shape, "f4")
        part += centres[random.integers(0, 64, len(part))]
    points.flags.writeable = False
    return points


def cloud_scene(arrays: Sequence[Points], look: str = "soft", method: str = "auto") -> Any:
    import viewer

    class Clumps(viewer.Scene):
        turn = TURN

        def start(self) -> dict[str, Any]:
            return {}

        def advance(self, state: Any, controls: Any) -> None:
            pass

        def view(self, state: Any) -> Any:
            return viewer.Orbit((0, 0, 0), 1, yaw=self.turn * self.tick)

        def draw(self, state: Any, picture: Any) -> None:
            points = arrays[self.tick % len(arrays)]
            opacity = 1 if look == "solid" else min(1, 1e5 / len(points))
            picture.particles(points, 2 * picture.point, "#ffffff", None, opacity, look, method)

    return Clumps()


def with_kinetoscope(arrays: Sequence[Points], look: str = "soft") -> Contestant:
    from viewer.export.stills import draw_scene
    from viewer.gl.surface import off_screen

    scene, opening = cloud_scene(arrays, look), off_screen((WIDTH, HEIGHT))
    surface = opening.__enter__()

    def frame(number: int, kept_open: object = opening) -> None:
        scene.step()
        draw_scene(scene, surface)
        surface.renderer.context.finish()

    return frame, surface.read


def with_bare_compute(arrays: Sequence[Points], *, mapped: bool = False) -> Contestant:
    """One atomic a point. If `mapped`, eight threads write the points to a persistent mapping."""
    from viewer.gl import driver
    from viewer.gl.device import HiddenContext

    opening = (hidden := HiddenContext()).current()
    opening.__enter__()
    context, gl, starts = hidden.context, hidden.context.extra, range(0, len(arrays[0]), _CHUNK)
    counting, shading = context.compute_shader(_COUNTING), context.compute_shader(_SHADING)
    chunks = [context.buffer(arrays[0][start : start + _CHUNK]) for start in starts]
    counts, pixels = (context.buffer(bytes(4 * WIDTH * HEIGHT)) for _ in range(2))
    counts.bind_to_storage_buffer(1)
    pixels.bind_to_storage_buffer(2)
    shading["exposure"] = 2e5 / len(arrays[0])
    staging, pool = context.buffer(reserve=4), ThreadPoolExecutor(8)
    if mapped:
        access = driver.MAP_WRITE | driver.MAP_PERSISTENT | driver.MAP_COHERENT
        size = arrays[0].nbytes
        gl.bind_buffer(driver.COPY_READ_BUFFER, staging.glo)
        gl.buffer_storage(driver.COPY_READ_BUFFER, size, None, access | driver.CLIENT_STORAGE)
        address = gl.map_buffer(driver.COPY_READ_BUFFER, 0, size, access)
        memory = np.ctypeslib.as_array(
            ctypes.cast(address, ctypes.POINTER(ctypes.c_float)), arrays[0].shape
        )

    def send(points: Points, start: int, chunk: Any) -> None:
        if not mapped:
            chunk.orphan()
            chunk.write(points[start : start + _CHUNK])
            return
        parts = (np.array_split(each[start : start + _CHUNK], 8) for each in (memory, points))
        list(pool.map(np.copyto, *parts))
        gl.bind_buffer(driver.COPY_READ_BUFFER, staging.glo)
        gl.bind_buffer(driver.COPY_WRITE_BUFFER, chunk.glo)
        gl.copy_buffer(driver.COPY_READ_BUFFER, driver.COPY_WRITE_BUFFER, 12 * start, 0, chunk.size)
        gl.flush()

    def frame(number: int, kept_open: object = opening) -> None:
        counting["yaw"] = TURN * number
        for start, chunk in zip(starts, chunks, strict=True):
            if len(arrays) > 1:
                send(arrays[number % 2], start, chunk)
            chunk.bind_to_storage_buffer(0)
            counting["total"] = chunk.size // 12
            counting.run(-(-chunk.size // 12 // 256))
        context.memory_barrier()
        shading.run(WIDTH * HEIGHT // 256)
        context.memory_barrier()
        context.finish()

    return frame, lambda: np.frombuffer(pixels.read(), "u1").reshape(HEIGHT, WIDTH, 4)


def _eye(number: int, distance: float) -> tuple[float, float, float]:
    return distance * math.sin(TURN * number), 0, distance * math.cos(TURN * number)


def with_pygfx(arrays: Sequence[Points]) -> Contestant:
    import pygfx

    texture = pygfx.Texture(dim=2, size=(WIDTH, HEIGHT, 1), format="rgba8unorm")
    renderer = pygfx.WgpuRenderer(texture, pixel_ratio=1, ppaa="none")
    camera = pygfx.PerspectiveCamera(math.degrees(0.5), WIDTH / HEIGHT, depth_range=(0.1, 10))
    material = pygfx.PointsMaterial(size=2, color=(1, 1, 1, 0.1), alpha_mode="blend")
    cloud = pygfx.Points(pygfx.Geometry(positions=np.array(arrays[0])), material)
    scene = pygfx.Scene().add(cloud)

    def frame(number: int) -> None:
        if len(arrays) > 1:
            cloud.geometry.positions.set_data(arrays[number % 2])
        camera.local.position = _eye(number, 4)
        camera.look_at((0, 0, 0))
        renderer.render(scene, camera)
        renderer.device._poll_wait()

    return frame, renderer.snapshot


def with_polyscope(arrays: Sequence[Points]) -> Contestant:
    import polyscope

    polyscope.set_use_prefs_file(False)
    polyscope.set_window_size(WIDTH, HEIGHT)
    polyscope.init("openGL3_egl")
    polyscope.set_build_gui(False)
    polyscope.set_max_fps(-1)
    polyscope.set_background_color((0, 0, 0))
    polyscope.set_ground_plane_mode("none")
    cloud = polyscope.register_point_cloud("clumps", arrays[0], point_render_mode="quad")
    cloud.set_radius(0.003, relative=False)  # a pixel, at its field of view
    finish = ctypes.CDLL("libOpenGL.so.0").glFinish

    def frame(number: int) -> None:
        if len(arrays) > 1:
            cloud.update_point_positions(arrays[number % 2])
        polyscope.look_at(_eye(number, 2.6), (0, 0, 0))
        polyscope.request_redraw()
        polyscope.frame_tick()
        finish()

    return frame, partial(polyscope.screenshot_to_buffer, transparent_bg=False)


def with_datoviz(arrays: Sequence[Points]) -> Contestant:
    """By its off-screen server, whose frame includes reading the picture back."""
    import datoviz

    server, app = datoviz.server(0), datoviz.App(offscreen=True)
    figure = app.figure(WIDTH, HEIGHT)
    panel = figure.panel()
    ball, grey = panel.arcball(), np.full((len(arrays[0]), 4), 200, "u1")
    cloud = app.basic("point_list", position=np.array(arrays[0]), color=grey, size=2)
    panel.add(cloud)

    def frame(number: int) -> Any:
        if len(arrays) > 1:
            cloud.set_position(arrays[number % 2])
        ball.set((0, TURN * number, 0))
        panel.update()
        datoviz.scene_render(app.c_scene, server)
        return datoviz.server_grab(server, figure.figure_id(), 0)

    def read() -> Any:
        start = ctypes.cast(frame(0), ctypes.POINTER(ctypes.c_uint8))
        return np.ctypeslib.as_array(start, (HEIGHT, WIDTH, 3))

    return frame, read


CONTESTANTS: dict[str, Callable[[Sequence[Points]], Contestant]] = {
    "Kinetoscope": with_kinetoscope,
    "Kinetoscope, solid": partial(with_kinetoscope, look="solid"),
    "bare compute": with_bare_compute,
    "bare mapped": partial(with_bare_compute, mapped=True),
    "pygfx": with_pygfx,
    "Polyscope": with_polyscope,
    "Datoviz": with_datoviz,
}


def main(name: str, work: str, count: str) -> None:
    points = clumps(int(count))
    arrays = [points] if work == "still" else [points.copy(), 0.99 * points]
    frame, read = CONTESTANTS[name](arrays)
    times: list[float] = []
    while len(times) < 4 or (sum(times[1:]) < 1.5 and len(times) < 200):
        began = time.perf_counter()
        frame(len(times))
        times.append(time.perf_counter() - began)
    lit = (np.asarray(read())[..., :3].max(axis=2) > 45).mean()
    if not 0.05 < lit < 0.9:
        sys.exit(f"{name} did not draw the clumps: {lit:.0%} of its picture is lit.")
    print(1000 * np.median(times[1:]), flush=True)
    os._exit(0)  # some peers crash as they close


if __name__ == "__main__":
    main(*sys.argv[1:])
