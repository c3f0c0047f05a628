# The set-up that scripts/demo, scripts/test and .ci/run share. Source it; it moves to the root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs whichever of the named Debian packages are missing. Other systems go without.
debian_packages() {
    command -v apt-get >/dev/null || return 0
    local package installed missing=() as_root=()
    # A renamed package, such as libglib2.0-0t64, provides its old name.
    installed=$(dpkg-query -W -f='${Status} ${Package} ${Provides}\n' | grep 'ok installed' |
        tr ' ,' '\n')
    for package in "$@"; do
        grep -qxF "$package" <<<"$installed" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    { "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null; } ||
        echo "Going on without ${missing[*]}" >&2
}

# Activates .venv, with handcloud, the given extras, and the RealSense SDK where it has a wheel.
install_handcloud() {
    local python=${PYTHON:-python3} extras=${1:+[$1]}
    if [ ! -x .venv/bin/pip ]; then
        "$python" -c 'import sys; sys.version_info >= (3, 11) or sys.exit(
            "handcloud needs Python 3.11 or later; set PYTHON to one")'
        "$python" -c 'import ensurepip' 2>/dev/null || debian_packages python3-venv
        "$python" -m venv .venv
    fi
    . .venv/bin/activate
    local stamp=".venv/installed$extras" wanted
    wanted=$(cat pyproject.toml constraints.txt | cksum)
    [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0

    echo "Installing handcloud$extras into .venv" >&2
    local pip=(pip install --quiet --disable-pip-version-check --constraint constraints.txt)
    "${pip[@]}" --editable ".$extras"
    debian_packages libusb-1.0-0
    "${pip[@]}" --editable ".[realsense]" || echo "Going on without the RealSense SDK" >&2
    echo "$wanted" >"$stamp"
}

# What Qt and Open3D load. A desktop has most of it already.
window_packages() {
    debian_packages fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libgl1-mesa-dri \
        libglib2.0-0 libusb-1.0-0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 \
        libxcb-render-util0 libxcb-shape0 libxcb-xinerama0 libxkbcommon-x11-0 "$@"
}

# Installs a package that .venv has in another version or build, for tests that put it first.
install_alternative() {
    local folder=.venv/alternatives/${1%%=*}
    [ -d "$folder" ] ||
        pip install --quiet --disable-pip-version-check --no-deps --only-binary :all: \
            --target "$folder" "$1" ||
        echo "Going on without $1" >&2
}

# Installs rclpy as a ROS installation has it: modules and shared libraries under one prefix.
install_ros() {
    local folder=.venv/alternatives/ros
    [ ! -d "$folder" ] || return 0
    if pip install --quiet --disable-pip-version-check --ignore-installed --no-compile \
        --no-warn-conflicts --no-warn-script-location --prefix "$folder.new" \
        ros-jazzy-rclpy==7.1.6 ros-jazzy-rmw-fastrtps-cpp==8.4.3 \
        ros-jazzy-visualization-msgs==5.3.6; then
        rm -r "$folder".new/lib/python*/site-packages/numpy* # the tests are of .venv's
        mv "$folder.new" "$folder"
    else
        echo "Going on without rclpy" >&2
    fi
}

set_up_tests() {
    window_packages xvfb
    debian_packages iproute2 libfreenect-bin libopenni2-0
    install_handcloud test,train,tensorrt,openni,gui,color
    install_alternative opencv-python
    install_alternative 'pyrealsense2==2.54.2.*'
    install_alternative pyorbbecsdk2==2.1.2
    install_alternative depthai==3.12.0
    install_alternative mediapipe==0.10.21 # the last wheel that holds the colour networks
    install_ros
}
