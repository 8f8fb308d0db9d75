"""A program that writes a LAZ file's records to its standard output, unpacked.

lazrs keeps the interpreter's lock while it works, which would stop the window for as long as a
large file takes. This is run by its path and imports nothing of ours, so that it starts at once.
"""

import sys

_RECORDS_AT_ONCE = 800_000  # sixteen of LAZ's usual chunks, which are unpacked side by side


def main(path: str, packing: str, start: int, count: int) -> None:
    """`packing` is the LASzip record in hexadecimal, and `start` is where the points begin."""
    import lazrs

    size, done = lazrs.LazVlr(bytes.fromhex(packing)).item_size(), 0
    buffer = memoryview(bytearray(_RECORDS_AT_ONCE * size))
    with open(path, "rb") as file:  # noqa: PTH123
        file.seek(start)
        unpacker = lazrs.ParLasZipDecompressor(file, bytes.fromhex(packing))
        while done < count:
            wanted = min(count - done, _RECORDS_AT_ONCE if done else _RECORDS_AT_ONCE // 8)
            unpacker.decompress_many(buffer[: wanted * size])  # few at first, for a preview
            sys.stdout.buffer.write(buffer[: wanted * size])
            done += wanted


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
