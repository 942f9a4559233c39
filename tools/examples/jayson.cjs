// Drives a world with jayson, a JSON-RPC client from npm that knows nothing of tickfray.
// usage, beside `tickfray serve scenarios/guard.json`: node tools/examples/jayson.cjs [PORT]
"use strict";

const jayson = require("jayson/promise");

const client = jayson.client.tcp({ host: "127.0.0.1", port: Number(process.argv[2] ?? 7447) });

// jayson opens a connection for each request, which is fine: worlds outlive connections.
async function call(method, params) {
  const { result, error } = await client.request(method, params);
  if (error) throw new Error(error.message);
  return result;
}

async function main() {
  const { world } = await call("world.create", {});
  const { tick, hash } = await call("world.step", { world, until: { event: "hit" } });
  const { agents } = await call("world.observe", { world, agents: ["hero"], fields: ["hp"] });
  await call("world.close", { world });
  console.log(`first blow at tick ${tick}, hash ${hash}: the hero has ${agents.hero.hp} hp`);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
