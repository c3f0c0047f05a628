import socket

import pytest
from pythonosc.osc_packet import OscPacket
from window_driver import PATIENCE_MILLISECONDS

from handcloud.outputs.streams import PROTOCOLS, parse_address


@pytest.fixture
def dialog(app):
    dialog = app.window.stream()
    yield dialog
    dialog.close()


def test_every_protocol_is_offered_with_an_address_on_this_computer(dialog):
    addresses = []
    for row in reversed(range(dialog.protocol.count())):
        dialog.protocol.setCurrentIndex(row)
        addresses.append(parse_address(dialog.url.text()))
    assert {each.scheme for each in addresses} == {*PROTOCOLS, "ros2"}
    assert {each.host for each in addresses if each.port} == {"127.0.0.1"}


def test_a_stream_starts_and_stops(app, dialog):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE_MILLISECONDS / 1000)
        dialog.url.setText(url := f"osc://127.0.0.1:{receiver.getsockname()[1]}")
        app.click(dialog.start_button)
        app.until(lambda: url in app.side.streams.text())
        app.press("Right")
        assert OscPacket(receiver.recv(65536)).messages[0].message.params[0] == 1
        app.click(dialog.stop_button)
        app.until(lambda: not dialog.running.count())
        assert not app.side.streams.isVisible() and not app.window.tracking.settings.send


def test_a_bad_or_busy_address_is_explained(app, dialog):
    dialog.url.setText("osc://127.0.0.1")
    app.click(dialog.start_button)
    assert "HOST:PORT" in dialog.problem.text()
    with socket.create_server(("127.0.0.1", 0)) as busy:
        dialog.url.setText(f"ws://127.0.0.1:{busy.getsockname()[1]}")
        app.click(dialog.start_button)
        app.until(lambda: "in use" in dialog.problem.text())
    assert not dialog.running.count()
