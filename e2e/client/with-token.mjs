// Usage: node with-token.mjs URL TOKEN COMMAND...
// Runs a client that cannot send a token. `--url` is added to it, and leads to a relay that adds the token
// and passes every other header on as it is.
import { spawn } from "node:child_process";
import { createServer, request } from "node:http";

const [target, token, program, ...rest] = process.argv.slice(2);
const { hostname, port, pathname } = new URL(target);

const relay = createServer((incoming, outgoing) => {
  const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${token}`];
  const onward = request({ hostname, port, path: incoming.url, method: incoming.method, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
    answer.pipe(outgoing);
  });
  onward.on("error", () => outgoing.destroy());
  outgoing.on("close", () => onward.destroy());
  incoming.pipe(onward);
});

relay.listen(0, hostname, () => {
  const url = `http://${hostname}:${relay.address().port}${pathname}`;
  spawn(program, [...rest, "--url", url], { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
});
