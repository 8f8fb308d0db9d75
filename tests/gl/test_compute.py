"""What is particular to `draw="compute"`. The other tests of particles run it too."""

import numpy as np
import pytest

import viewer
from tests.gl.pictures import HAS_COMPUTE, SQUARE_ON, ball, shot
from viewer.gl.surface import off_screen

SMALL = (64, 64)

if HAS_COMPUTE:

    def test_a_million_in_one_pixel_do_not_wrap_round_and_keep_their_mean_colour():
        values = (np.arange(1_000_000) % 4 == 0).astype("f4")
        points = np.zeros((len(values), 3), "f4")
        pixels = shot(points, 0.05, ["red", "blue"], values, draw="compute", size=SMALL)
        assert pixels[32, 32] == pytest.approx([191, 0, 64], abs=1)

    @pytest.mark.parametrize("opacity", [1e-6, 1e-7])
    def test_particles_fainter_than_a_unit_of_the_sum_still_count(opacity):
        points = np.zeros((1_000_000, 3), "f4")
        many = shot(points, 0.05, "white", opacity=opacity, draw="compute", size=SMALL)
        few = shot(points[:1000], 0.05, "white", opacity=1000 * opacity, draw="sprites", size=SMALL)
        assert few.max() > 5
        assert np.abs(many - few).max() <= 1

    @pytest.mark.parametrize("look", ["soft", "glow"])
    @pytest.mark.parametrize("blur", [0, 3])
    def test_one_tap_each_converges_on_the_sprites_picture(look, blur, monkeypatch):
        monkeypatch.setattr("viewer.gl.particles.compute.AFFORDABLE_TAPS", 0)
        points = np.repeat(ball(6) * (0.5, 0.5, 0) + (0, 0, 1), 20_000, axis=0)
        view = viewer.Orbit(field_of_view=0, blur=blur)
        sprites, compute = (
            shot(points, 0.15, "white", None, 1e-4, look, draw, view=view, size=SMALL)
            for draw in ("sprites", "compute")
        )
        assert 0 < np.abs(sprites - compute).max() < 0.09 * sprites.max()
        assert compute.sum() == pytest.approx(sprites.sum(), rel=0.02)

    def test_a_bright_particle_keeps_its_shape_however_few_taps_there_are(monkeypatch):
        monkeypatch.setattr("viewer.gl.particles.compute.AFFORDABLE_TAPS", 0)
        sprites, compute = (
            shot(ball(50), 0.1, "white", draw=draw, view=SQUARE_ON, size=SMALL)
            for draw in ("sprites", "compute")
        )
        assert np.abs(sprites - compute).max() <= 2

else:

    def test_asking_for_it_without_opengl_4_3_is_an_error_that_says_so():
        with pytest.raises(RuntimeError, match=r"needs OpenGL 4\.3, and this driver has [34]\.\d"):
            shot(ball(5), 0.1, "white", draw="compute")
        with pytest.raises(RuntimeError, match=r"OpenGL 4\.3"):
            viewer.measure(viewer.create("snow", draw="compute"), counts=[5], frames=1)


def test_the_driver_is_the_one_that_these_tests_take_it_for():
    with off_screen(SMALL) as surface:
        capabilities = surface.renderer.device.capabilities
    assert capabilities.compute == capabilities.persistent_mapping == HAS_COMPUTE
