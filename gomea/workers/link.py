"""The socket between a parent and one worker."""

from socket import socket

_LENGTH_BYTES = 8
_READ_BYTES = 2**16


class Link:
    """Carries messages of bytes, each after its length. One read takes in all that wait, which keeps many cheap."""

    def __init__(self, end: socket) -> None:
        self.socket = end
        self._unread = bytearray()

    def send(self, message: bytes) -> None:
        self.socket.sendall(len(message).to_bytes(_LENGTH_BYTES) + message)

    def receive(self) -> list[bytearray]:
        """Waits for data, and returns the messages that are whole by then. Raises `EOFError` at a closed socket."""
        if not (data := self.socket.recv(_READ_BYTES)):
            raise EOFError
        unread, messages = self._unread, []
        unread += data
        while len(unread) >= (end := _LENGTH_BYTES + int.from_bytes(unread[:_LENGTH_BYTES])):
            messages.append(unread[_LENGTH_BYTES:end])
            del unread[:end]
        return messages
