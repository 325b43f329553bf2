"""A TCP proxy on loopback that can delay a link, cut it, or let it fall silent."""

import contextlib
import queue
import socket
import threading
import time


class Proxy:
    def __init__(self, port, round_trip=0.0):
        self.passed = 0
        self.cut_after = None
        """Cuts the link once this many bytes have passed."""
        self.silent = False
        """Loses everything, and closes nothing, as a sleeping laptop does."""
        self._upstream = port
        self._delay = round_trip / 2
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        _start(self._accept)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def cut(self):
        while self._sockets:
            with contextlib.suppress(OSError, IndexError), self._sockets.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = [self._listener.accept()[0]]
                time.sleep(2 * self._delay)  # TCP's own handshake
                ends.append(socket.create_connection(("127.0.0.1", self._upstream)))
                self._sockets += ends
                for source, sink in (ends, ends[::-1]):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    in_flight = queue.SimpleQueue()
                    _start(self._receive, source, in_flight)
                    _start(self._deliver, sink, in_flight)

    def _receive(self, source, in_flight):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 18):
                self.passed += len(data)
                if self.cut_after is not None and self.passed > self.cut_after:
                    self.cut_after = None
                    self.cut()
                in_flight.put((time.monotonic() + self._delay, data))
        in_flight.put((time.monotonic() + self._delay, b""))

    def _deliver(self, sink, in_flight):
        data = True
        with contextlib.suppress(OSError):
            while data:
                due, data = in_flight.get()
                time.sleep(max(0.0, due - time.monotonic()))
                if not self.silent:
                    sink.sendall(data) if data else sink.shutdown(socket.SHUT_WR)


def _start(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()
