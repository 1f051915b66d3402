import random
import socket

import pytest

from gomea.workers.link import Link


def test_messages_arrive_whole_wherever_the_stream_is_cut():
    rng = random.Random(1)
    messages = [rng.randbytes(length) for length in (0, 1, 7, 8, 0, 300, 9)]
    (sender, tap), (feed, receiver) = socket.socketpair(), socket.socketpair()
    with sender, tap, feed, receiver:
        for message in messages:
            Link(sender).send(message)
        sender.close()
        link, received = Link(receiver), []
        while piece := tap.recv(rng.randint(1, 20)):
            feed.sendall(piece)
            received += link.receive()
        assert received == messages
        feed.close()
        with pytest.raises(EOFError):
            link.receive()
