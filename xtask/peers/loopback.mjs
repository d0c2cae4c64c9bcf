// Preloaded into a server that would listen on every interface. It gets a free loopback port
// instead, and prints its URL.
import { Server } from "node:net";

const listen = Server.prototype.listen;
/** @this {Server} */
Server.prototype.listen = function () {
  return listen.call(this, { host: "127.0.0.1", port: 0 }, () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.address());
    console.log(`http://127.0.0.1:${port}/mcp`);
  });
};
