// oidc-provider on loopback, with a form that lets anyone in. Their one group is named as they are. Prints its issuer.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const [callback, client_id, client_secret] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");

// To a browser, localhost is another site than 127.0.0.1, where pincite is.
const provider = new Provider(`http://localhost:${server.address().port}`, {
  clients: [{ client_id, client_secret, redirect_uris: [callback] }],
  claims: { profile: ["name"], email: ["email", "email_verified"], groups: ["groups"] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, name: `One of ${sub}`, email: `${sub}@example.com`, email_verified: true, groups: [sub] }),
  }),
  renderError: (context, error) => (context.body = error),
});

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end("<form method=post><label>Account <input name=account></label><button>Go on</button></form>");
  }
  const accountId = new URLSearchParams(await text(request)).get("account");
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: client_id });
  grant.addOIDCScope(params.scope);
  return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
server.on("request", (request, response) => (request.url.startsWith("/interaction/") ? interact : serve)(request, response));
console.log(provider.issuer);
