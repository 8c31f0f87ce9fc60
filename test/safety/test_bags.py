import math
import shutil
import sqlite3

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from tandem.attempts import read_attempts
from tandem.attempts.bags import read_bag
from tandem.errors import TandemError, TandemWarning

EPOCH = 1_700_000_000
POSE, COVARIANCE = "geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped"


def line(times, frame="map", stamp=lambda t: EPOCH + t, speed=1.0, yaw=lambda t: 0.5):
    """Rows of (record time, stamp, frame, x, yaw) for a body that moves along x."""
    return [(t, stamp(t), frame, speed * t, yaw(t)) for t in times]


def message(store, kind, stamp, frame, x, yaw):
    def make(name, *values):
        return store.types[name.replace("/", "/msg/")](*values)

    time = make("builtin_interfaces/Time", *divmod(round(stamp * 1e6) * 1000, 10**9))
    sequence = (0,) * (len(store.fielddefs["std_msgs/msg/Header"][1]) - 2)
    turn = (0.0, 0.0) if yaw is None else (math.sin(yaw / 2), math.cos(yaw / 2))
    point, quaternion = make("geometry_msgs/Point", x, 2.0, 0.0), make("geometry_msgs/Quaternion", 0.0, 0.0, *turn)
    pose = make("geometry_msgs/Pose", point, quaternion)
    if kind == COVARIANCE:
        pose = make("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
    return store.types[kind](make("std_msgs/Header", *sequence, time, frame), pose)


def write(folder, topics, storage="mcap", kind=POSE):
    old = storage == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if old else Stores.ROS2_JAZZY)
    path = folder / ("run.bag" if old else "run")
    if old:
        writer = rosbag1.Writer(path)
    else:
        plugin = rosbag2.StoragePlugin.SQLITE3 if storage == "sqlite" else rosbag2.StoragePlugin.MCAP
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if storage == "bare compressed mcap":
            writer.set_compression(rosbag2.CompressionMode.STORAGE, rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {topic: writer.add_connection(topic, kind, typestore=store) for topic in topics}
        rows = sorted(((row, topic) for topic in topics for row in topics[topic]), key=lambda each: each[0][0])
        for (t, *rest), topic in rows:
            data = (store.serialize_ros1 if old else store.serialize_cdr)(message(store, kind, *rest), kind)
            writer.write(connections[topic], EPOCH * 10**9 + round(t * 1e9), data)
    return next(path.glob("*.mcap")) if storage == "bare compressed mcap" else path


TENTHS = np.arange(41) / 10


@pytest.mark.parametrize("kind", [POSE, COVARIANCE])
@pytest.mark.parametrize("storage", ["mcap", "sqlite", "ros1", "bare compressed mcap"])
def test_every_format_gives_the_same_attempt(cli, tmp_path, storage, kind):
    cart = line(np.arange(-1, 30) / 7, speed=-2.0, yaw=lambda t: 3.0 + t)
    bag = write(tmp_path, {"/pose": line(TENTHS), "/cart/pose": cart}, storage, kind)
    out = tmp_path / "a.csv"
    arguments = ("import", bag, "--robot", "pose", "--object", "cart=/cart/pose", "--label", "failure", "--out", out)
    run = cli(*arguments)
    assert (run.code, run.err) == (0, "")
    assert "was replaced" in cli(*arguments).err
    (attempt,) = read_attempts(out)
    assert attempt.label == -1
    np.testing.assert_allclose(attempt.t, TENTHS, atol=1e-5)
    np.testing.assert_allclose(attempt.signal("robot.x"), TENTHS, atol=1e-5)
    np.testing.assert_allclose(attempt.signal("robot.yaw"), 0.5, atol=1e-5)
    np.testing.assert_allclose(attempt.signal("cart.x"), -2 * TENTHS, atol=1e-5)
    np.testing.assert_allclose(np.exp(1j * attempt.signal("cart.yaw")), np.exp(1j * (3 + TENTHS)), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "start", "end", "samples"),
    [
        ("neato_teleop", (0.903, 0.484, 0.0), (1.374, 0.710, 0.0), 119),
        ("turtlebot3_walker", (-2.0, -0.5, 0.008), (-1.731, 0.891, 0.008), 590),
    ],
)
def test_public_bags_have_their_published_end_points(cli, shared, tmp_path, name, start, end, samples):
    bag = shared / "data/bags" / name
    assert {"topic": "/odom", "type": "nav_msgs/msg/Odometry", "messages": samples} in cli(
        "import", bag, "--json"
    ).json["candidates"]
    assert cli("import", bag, "--robot", "/odom", "--label", "success", "--out", tmp_path / "a.csv").code == 0
    (attempt,) = read_attempts(tmp_path / "a.csv")
    positions = np.array([attempt.signal(f"robot.{axis}") for axis in "xyz"]).T
    assert len(positions) == samples
    np.testing.assert_allclose(positions[[0, -1]], [start, end], atol=6e-4)


def test_a_tf_frame_agrees_with_the_odometry(shared):
    bag = shared / "data/bags/turtlebot3_walker"
    odometry, transforms = read_bag(bag, "/odom"), read_bag(bag, "/tf:base_footprint")
    np.testing.assert_allclose(transforms.signal("robot.y"), odometry.signal("robot.y"), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("neato_fleet", ["--robot", "/robot1/odom"], ["/robot1/odom", "empty"]),
        ("neato_fleet", [], ["/robot3/odom", "empty"]),
        ("neato_teleop", [], ["--robot", "/odom"]),
        ("neato_teleop", ["--robot", "/odon"], ["Did you mean '/odom'"]),
        ("neato_teleop", ["--robot", "/bump"], ["neato2_interfaces/msg/Bump", "/odom"]),
        ("neato_teleop", ["--robot", "/tf"], ["/tf:FRAME"]),
        ("neato_teleop", ["--robot", "/odom", "--object", "cart"], ["NAME=TOPIC"]),
        ("neato_teleop", ["--robot", "/odom", "--object", "Robot=/odom"], ["cannot name an object"]),
        ("nowhere", ["--robot", "/odom"], ["no such file"]),
        ("SOURCE.md", ["--robot", "/odom"], ["not a bag"]),
    ],
)
def test_bad_requests_are_named_and_write_nothing(cli, shared, tmp_path, name, options, words):
    run = cli("import", shared / "data/bags" / name, *options, "--label", "success", "--out", tmp_path / "a.csv")
    assert run.code == 2
    assert all(word in run.err for word in words), run.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("storage", ["mcap", "sqlite", "ros1"])
@pytest.mark.parametrize("share", [0.0, 0.5, 0.95])
def test_a_truncated_file_is_named(tmp_path, storage, share):
    bag = write(tmp_path, {"/pose": line(np.arange(2000) / 10)}, storage)
    file = bag if bag.is_file() else next(each for each in bag.iterdir() if each.suffix != ".yaml")
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    for path in {bag, file}:
        with pytest.raises(TandemError, match="truncated"):
            read_bag(path, "/pose")


def test_messages_that_the_index_promises_must_be_there(tmp_path):
    bag = write(tmp_path, {"/pose": line(TENTHS)}, "sqlite")
    database = sqlite3.connect(next(bag.glob("*.db3")))
    database.executescript("DELETE FROM messages WHERE id > 30")
    database.close()
    with pytest.raises(TandemError, match=r"41 messages on /pose, but it holds 30"):
        read_bag(bag, "/pose")


def test_a_recording_without_its_metadata_is_read_from_the_file(tmp_path):
    bag = write(tmp_path, {"/pose": line(TENTHS)}, "sqlite")
    shutil.move(bag / "metadata.yaml", tmp_path)
    with pytest.raises(TandemError, match=r"no metadata\.yaml"):
        read_bag(bag, "/pose")
    assert read_bag(next(bag.glob("*.db3")), "/pose").duration == 4


@pytest.mark.parametrize(
    ("robot", "cart", "words"),
    [
        (line(TENTHS, "odom"), line(TENTHS, "map"), "/pose is in 'odom'; /cart is in 'map'"),
        (line(TENTHS[:9], "odom") + line(TENTHS[9:]), line(TENTHS), "'odom'.*'map'"),
        (line([*TENTHS[:6], *TENTHS[30:]]), line(TENTHS), r"/pose: a gap of 2.5 s .* from 0.5 s to 3.0 s"),
        (line(TENTHS), line(TENTHS[:11]), r"/cart: a gap of 3.0 s"),
        (line(TENTHS), [], "'/cart' is declared but empty"),
        (line(TENTHS, stamp=lambda t: 5 + t % 3), line([0.0]), "time jumps back by 2.9 s"),
        (line(TENTHS, speed=math.nan), line(TENTHS), "none of its 41 positions"),
        (line([0.0]), line(TENTHS), "one time only"),
    ],
)
def test_what_would_give_a_wrong_attempt_is_refused(tmp_path, robot, cart, words):
    with pytest.raises(TandemError, match=words):
        read_bag(write(tmp_path, {"/pose": robot, "/cart": cart}), "/pose", {"cart": "/cart"})


@pytest.mark.parametrize(
    ("robot", "cart", "words"),
    [
        (line(TENTHS, ""), line(TENTHS, "/map"), "/pose has an empty frame_id"),
        (line(TENTHS, stamp=lambda t: 0), line(TENTHS), "stamps on /pose are missing"),
        (line(TENTHS, stamp=lambda t: 7 + t), line(TENTHS), "different clocks"),
        (line(TENTHS), [*line(TENTHS), (1.05, EPOCH + 1.05, "map", math.nan, 0.5)], "1 of 42 positions"),
        (line(TENTHS), line(TENTHS, yaw=lambda t: None if t == 2 else 0.5), "1 poses have no valid orientation"),
        (line(TENTHS), line([*TENTHS[:6], *TENTHS[30:]]), "a gap of 2.5 s"),
    ],
)
def test_what_is_mended_is_named(tmp_path, robot, cart, words):
    with pytest.warns(TandemWarning, match=words):
        attempt = read_bag(write(tmp_path, {"/pose": robot, "/cart": cart}), "/pose", {"cart": "/cart"}, max_gap=3)
    np.testing.assert_allclose([attempt.t, attempt.signal("cart.x")], [TENTHS, TENTHS], atol=1e-5)


def test_simulated_stamps_set_the_pace_and_a_latched_pose_is_held(tmp_path):
    topics = {"/pose": line(TENTHS, stamp=lambda t: 100 + t / 2), "/dock": [(0.0, 3.0, "map", 7.0, None)]}
    with pytest.warns(TandemWarning, match="taken to be fixed"):
        attempt = read_bag(write(tmp_path, topics), "/pose", {"dock": "/dock"})
    assert attempt.duration == 2
    assert set(attempt.signal("dock.x")) == {7.0}
    assert "dock.yaw" not in attempt.signals
