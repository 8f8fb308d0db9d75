"""The chain scenes."""

from viewer.scene.scene import Scene
from viewer.scenes.chains.chase import Chase
from viewer.scenes.chains.crowd import Crowd
from viewer.scenes.chains.drag import Drag
from viewer.scenes.chains.frog.scene import Frog
from viewer.scenes.chains.juggle import Juggle
from viewer.scenes.chains.pose.scene import Pose
from viewer.scenes.chains.reach import Reach
from viewer.scenes.chains.robot.scene import RobotScene
from viewer.scenes.chains.solvers import Solvers
from viewer.scenes.chains.walk.scene import Walk

SCENES: tuple[type[Scene], ...] = (
    Drag,
    Reach,
    Chase,
    Juggle,
    Solvers,
    Crowd,
    Frog,
    Walk,
    Pose,
    RobotScene,
)
