// Drives the trace processor of Perfetto's viewer, which is WebAssembly: node perfetto.js VIEWER SQL TRACE
const fs = require('fs'), path = require('path'), vm = require('vm');

const [APPEND, FINALIZE, QUERY] = [1, 2, 3], [INTEGER, FLOAT, TEXT] = [2, 3, 4];
const [folder, sql, trace] = process.argv.slice(2);

const varint = n => (n < 128 ? [n] : [(n % 128) | 128, ...varint(Math.floor(n / 128))]);
const block = (field, bytes) => Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);

function takeVarint(bytes, cursor) {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
        const byte = bytes[cursor.at++];
        value |= BigInt(byte & 127) << shift;
        if (byte < 128) return BigInt.asIntN(64, value);
    }
}

/** The length-delimited fields of one number in a protobuf message. */
function blocks(bytes, field) {
    const found = [];
    for (const cursor = {at: 0}; cursor.at < bytes.length; ) {
        const tag = Number(takeVarint(bytes, cursor)), value = Number(takeVarint(bytes, cursor));
        if (tag % 8 !== 2) continue;
        if (tag >> 3 === field) found.push(bytes.subarray(cursor.at, cursor.at + value));
        cursor.at += value;
    }
    return found;
}

const quoted = text => `"${String(text).replaceAll('"', '""')}"`;

function cellsOf(batch) {
    const [types, integers, floats, texts] = [1, 2, 3, 5].map(field => Buffer.concat(blocks(batch, field)));
    const strings = texts.toString().split('\0').reverse(), cursor = {at: 0};
    let float = 0;
    return [...types].map(type =>
        type === INTEGER ? takeVarint(integers, cursor) :
        type === FLOAT ? floats.readDoubleLE(8 * float++) : quoted(type === TEXT ? strings.pop() : '[NULL]'));
}

/** Runs the viewer's worker here, and returns a function that makes one request of it. */
async function start() {
    class XMLHttpRequest {
        response = fs.readFileSync(path.join(folder, 'trace_processor.wasm'));
        open() {}
        send() {}
    }
    Object.assign(globalThis, {self: globalThis, importScripts() {}, location: {href: ''}, XMLHttpRequest});
    const source = fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8');
    vm.runInThisContext(`(process => {${source.replace('const wasmBridge =', 'const wasmBridge = self.bridge =')}\n})()`);
    await bridge.whenInitialized;
    let replies, sequence = 0;
    bridge.initialize({postMessage: bytes => replies.push(Buffer.from(bytes))});
    return (method, body) => {
        replies = [];
        bridge.onMessage({data: block(1, Buffer.concat([Buffer.from([8, ...varint(sequence++), 16, method]), body]))});
        return blocks(Buffer.concat(replies), 1);
    };
}

function results(replies, field) {
    const found = replies.flatMap(reply => blocks(reply, field));
    const error = found.flatMap(result => blocks(result, 2)).join('');
    if (error) throw new Error(error);
    return found;
}

async function main() {
    const request = await start();
    for await (const chunk of fs.createReadStream(trace, {highWaterMark: 8 << 20}))
        results(request(APPEND, block(101, chunk)), 201);
    request(FINALIZE, Buffer.alloc(0));
    const parts = results(request(QUERY, block(103, block(1, Buffer.from(sql)))), 203);
    const columns = blocks(parts[0], 1).map(quoted);
    const cells = columns.concat(parts.flatMap(part => blocks(part, 3)).flatMap(cellsOf));
    for (let i = 0; i < cells.length; i += columns.length) console.log(cells.slice(i, i + columns.length).join(','));
}

main().catch(error => {
    console.error(`perfetto: ${error.message}`);
    process.exitCode = 1;
});
