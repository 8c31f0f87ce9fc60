# From the top of the repository: docker build -f docker/Dockerfile -t tandem .
FROM ros:jazzy-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /opt/tandem

# Dependencies first, so that a change to the source does not compile PyBullet again.
COPY src/tandem/package.xml manifests/tandem/
COPY src/tandem_bringup/package.xml manifests/tandem_bringup/
COPY src/tandem_cli/package.xml manifests/tandem_cli/
COPY src/tandem_ros/package.xml manifests/tandem_ros/
COPY src/tandem_sim/package.xml manifests/tandem_sim/
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-dev python3-venv ros-jazzy-joy \
    && rosdep update --rosdistro jazzy \
    && rosdep install --from-paths manifests --ignore-src --rosdistro jazzy -y \
    && rm -rf manifests /var/lib/apt/lists/*

# What Ubuntu lacks, or has too old, comes from pip. NumPy stays the one that ROS's messages were built against.
COPY pyproject.toml docker/requirements.py ./
RUN python3 -m venv --system-site-packages /opt/venv \
    && python3 requirements.py pyproject.toml > requirements.txt \
    && /opt/venv/bin/pip install --no-cache-dir -r requirements.txt "numpy>=1.26,<2"

# Run by the environment's Python, colcon writes that Python into every executable.
COPY colcon.meta ./
COPY config config
COPY launch launch
COPY sim sim
COPY src src
RUN source /opt/ros/jazzy/setup.bash && /opt/venv/bin/python -m colcon build && rm -rf build log

COPY docker/entrypoint.sh /entrypoint.sh
WORKDIR /data
ENV NUMBA_CACHE_DIR=/data/.numba
ENTRYPOINT ["/entrypoint.sh"]
CMD ["tandem", "demo", "--headless"]
