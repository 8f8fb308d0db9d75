"""A program that writes a LAZ file's records to its standard output, unpacked.

lazrs keeps the interpreter's lock while it works, which would stop the window for as long as a
large file takes. This is run by its path and imports nothing of ours, so that it starts at once.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

_RECORDS_AT_ONCE = 800_000  # sixteen of LAZ's usual chunks, which are unpacked side by side


def main(path: str, packing: bytes, start: int, count: int, layers: int) -> None:
    """`packing` is the LASzip record, and `start` is where the points begin.

    Newer formats pack their fields in layers, and those that `layers` has no bit for are skipped.
    """
    import lazrs

    size, done = lazrs.LazVlr(packing).item_size(), 0
    buffer, spare = (memoryview(bytearray(_RECORDS_AT_ONCE * size)) for _ in range(2))
    with open(path, "rb") as file, ThreadPoolExecutor(1) as writer:  # noqa: PTH123
        file.seek(start)
        unpacker = lazrs.ParLasZipDecompressor(file, packing, lazrs.DecompressionSelection(layers))
        written = writer.submit(int)
        while done < count:
            wanted = min(count - done, _RECORDS_AT_ONCE if done else _RECORDS_AT_ONCE // 8)
            unpacker.decompress_many(buffer[: wanted * size])  # few at first, for a preview
            written.result()  # one buffer is written while the other is filled
            written = writer.submit(sys.stdout.buffer.write, buffer[: wanted * size])
            buffer, spare, done = spare, buffer, done + wanted


if __name__ == "__main__":
    main(sys.argv[1], bytes.fromhex(sys.argv[2]), *map(int, sys.argv[3:6]))
