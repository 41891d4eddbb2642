"""slow_link.py ADDRESS:PORT MILLISECONDS: prints a port on loopback that leads there, with that delay each way.

Not every kernel has netem, and this needs no rights.
"""

import asyncio
import contextlib
import sys


async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    clock = asyncio.get_running_loop().time
    on_the_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(1024)

    async def take() -> None:
        with contextlib.suppress(OSError):
            while data := await source.read(1 << 16):
                await on_the_way.put((clock() + delay, data))
        await on_the_way.put((clock() + delay, b""))

    taker = asyncio.create_task(take())
    with contextlib.suppress(OSError):
        while True:
            due, data = await on_the_way.get()
            await asyncio.sleep(due - clock())
            if not data:
                sink.write_eof()
                break
            sink.write(data)
            await sink.drain()
    taker.cancel()


async def serve(host: str, port: int, delay: float) -> None:
    async def connect(near: asyncio.StreamReader, back: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError), contextlib.closing(back):
            far, on = await asyncio.open_connection(host, port)
            with contextlib.closing(on):
                await asyncio.gather(carry(near, on, delay), carry(far, back, delay))

    server = await asyncio.start_server(connect, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    address, _, number = sys.argv[1].rpartition(":")
    asyncio.run(serve(address, int(number), float(sys.argv[2]) / 1000))
