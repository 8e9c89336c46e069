// Serves one answer in each encoding and charset, whatever the request accepts, and prints its address.

import { Buffer } from "node:buffer";
import { createServer } from "node:http";
import zlib from "node:zlib";

const json = '{"name":"é"}';
const gzip = zlib.gzipSync(json);
/** One raw block in a frame, since Node.js 20 has no encoder for zstd. */
const zstd = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, 13, (13 << 3) | 1, 0, 0, ...Buffer.from(json)]);

/** @type {Record<string, [coding: string, body: Buffer, charset?: string]>} */
const answers = {
  gzip: ["gzip", gzip],
  "x-gzip": ["X-GZIP", gzip],
  padded: ["gzip", Buffer.concat([gzip, Buffer.alloc(9)])],
  zlib: ["deflate", zlib.deflateSync(json)],
  raw: ["deflate", zlib.deflateRawSync(json)],
  br: ["br", zlib.brotliCompressSync(json)],
  zstd: ["zstd", zstd],
  twice: ["gzip, br", zlib.brotliCompressSync(gzip)],
  unknown: ["utf-8", Buffer.from(json)],
  latin: ["identity", Buffer.from(json, "latin1"), '"ISO-8859-1"'],
  wide: ["gzip", zlib.gzipSync(Buffer.from(`\ufeff${json}`, "utf16le"))],
  japanese: ["identity", Buffer.from('{"name":"\x82\xa0"}', "latin1"), "Shift_JIS"],
  empty: ["gzip", Buffer.alloc(0)],
  bomb: ["gzip", zlib.gzipSync(Buffer.alloc(100_000))],
  damaged: ["gzip", Buffer.from(json)],
};

const server = createServer((request, response) => {
  const [coding, body, charset] = answers[request.url.slice(1)];
  response.writeHead(200, {
    "access-control-allow-origin": "*",
    "access-control-expose-headers": "*",
    "content-encoding": coding,
    "content-type": `application/json${charset ? `; charset=${charset}` : ""}`,
    "x-latin": "é",
    "x-utf-8": Buffer.from("é").toString("latin1"),
  });
  response.end(body);
});
server.listen(0, "127.0.0.1", () => console.log(`at http://127.0.0.1:${server.address().port}`));
