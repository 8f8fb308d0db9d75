"""Draws Dear ImGui's triangles. moderngl-window's own integration predates its font textures."""

import ctypes

import moderngl
from slimgui import imgui

from viewer.gl.programs import Programs, set_uniforms
from viewer.gl.surface import Surface
from viewer.gl.targets import Target


class PanelPass:
    def __init__(self, programs: Programs) -> None:
        self._context = programs.context
        self._vertices = self._context.buffer(reserve=64, dynamic=True)
        self._indices = self._context.buffer(reserve=64, dynamic=True)
        self._vertex_array = self._context.vertex_array(
            programs.get("panel", "panel"),
            [(self._vertices, "2f 2f 4f1", "position", "texel", "colour")],
            index_buffer=self._indices,
            index_element_size=imgui.INDEX_SIZE,
        )
        self._textures: dict[int, moderngl.Texture] = {}

    def draw(self, data: imgui.DrawData, surface: Surface) -> None:
        for request in data.textures or ():
            self._serve(request)
        (width, height), scale, target = surface.size, surface.scale, surface.framebuffer
        Target(target, (0, 0, width, height)).use()
        set_uniforms(self._vertex_array.program, display=(width / scale, height / scale))
        for batch in data.commands_lists:
            _fill(self._vertices, batch.vtx_buffer_data, batch.vtx_buffer_size * imgui.VERTEX_SIZE)
            _fill(self._indices, batch.idx_buffer_data, batch.idx_buffer_size * imgui.INDEX_SIZE)
            for command in batch.commands:
                left, top, right, bottom = (round(edge * scale) for edge in command.clip_rect)
                if right > left and bottom > top and command.elem_count:
                    target.scissor = (left, height - bottom, right - left, bottom - top)
                    self._textures[command.tex_ref.get_tex_id()].use()
                    self._vertex_array.render(vertices=command.elem_count, first=command.idx_offset)

    def _serve(self, request: imgui.TextureData) -> None:
        if request.status == imgui.TextureStatus.WANT_CREATE:
            texture = self._context.texture((request.width, request.height), 4)
            self._textures[texture.glo] = texture
            request.set_tex_id(texture.glo)
        if request.status in (imgui.TextureStatus.WANT_CREATE, imgui.TextureStatus.WANT_UPDATES):
            self._textures[request.get_tex_id()].write(request.get_pixels())
            request.set_status(imgui.TextureStatus.OK)
        elif request.status == imgui.TextureStatus.WANT_DESTROY and request.unused_frames > 0:
            del self._textures[request.get_tex_id()]
            request.set_tex_id(0)
            request.set_status(imgui.TextureStatus.DESTROYED)


def _fill(buffer: moderngl.Buffer, address: int, size: int) -> None:
    if size:
        buffer.orphan(size)
        buffer.write(ctypes.string_at(address, size))
