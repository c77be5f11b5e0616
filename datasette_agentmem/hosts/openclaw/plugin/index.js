// agentmem's plugin for OpenClaw. It only runs the `agentmem` command, which holds the rules.
// `agentmem connect openclaw --write` copies it here, and replaces any edits.

import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { isPrivate, isScheduled } from "./audience.js";

const { command, env, since, tools } = JSON.parse(
  readFileSync(new URL("./connection.json", import.meta.url), "utf8"),
);

const PREFIX = "agentmem_";
const ALWAYS_SHOWN = ["recall", "remember"];
const HOOK_MS = 9_000;
const TOOL_MS = 60_000;
// Changing the system prompt invalidates the provider's prompt cache, so a briefing is reused.
const BRIEFING_MS = 30 * 60_000;
const GUIDE =
  `Your long-term memory is agentmem. Search it with ${PREFIX}recall, and keep lasting facts with ` +
  `${PREFIX}remember. The other tools of its skill also start with ${PREFIX}. ` +
  "This conversation is stored there for you.";

// Resolves to the command's output. Rejects if it prints nothing and fails or times out.
function run(args, input, timeout, signal) {
  // A variable that OpenClaw was started with must not choose another store.
  const { AGENTMEM_URL, AGENTMEM_HOME, ...inherited } = process.env;
  const options = { env: { ...inherited, ...env }, timeout, signal, killSignal: "SIGKILL" };
  return new Promise((resolve, reject) => {
    const child = execFile(command[0], [...command.slice(1), ...args], options, (error, out, err) => {
      const problem = error?.killed ? "it took too long" : err.trim().slice(-500) || error?.message;
      if (out.trim() || !problem) resolve(out);
      else reject(new Error(`agentmem ${args.join(" ")} failed: ${problem}`));
    });
    // A command that exits without reading would otherwise crash the gateway.
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(input));
  });
}

function asTool({ name, description, inputSchema }) {
  return {
    name: PREFIX + name,
    label: `agentmem ${name}`,
    description,
    parameters: inputSchema,
    ...(ALWAYS_SHOWN.includes(name) && { catalogMode: "direct-only" }),
    async execute(callId, args, signal) {
      const text = await run(["tools", "--compact", "--call", name], args ?? {}, TOOL_MS, signal);
      return { content: [{ type: "text", text: text.trim() }], details: {} };
    },
  };
}

// Removes the lines that the briefing already has. Returns undefined if no item is left.
function withoutRepeats(context, briefing) {
  const told = new Set(briefing.split("\n").filter((line) => line.startsWith("- ")));
  const lines = context.split("\n").filter((line) => !told.has(line));
  return lines.some((line) => line.startsWith("- ")) ? lines.join("\n") : undefined;
}

// Where OpenClaw keeps a session: a database, or in older releases a file of its own.
function transcriptOf(api, { agentId, sessionId }) {
  const store = api.runtime.agent.session.resolveStorePath(api.config.session?.store, { agentId });
  const { dir, name } = path.parse(store);
  const places = [`${name}.sqlite`, "../agent/openclaw-agent.sqlite", "openclaw-agent.sqlite", `${sessionId}.jsonl`];
  return places.map((place) => path.join(dir, place)).find(existsSync);
}

function register(api) {
  const briefings = new Map();
  // OpenClaw says who the owner is when it gathers a turn's tools, but not when it builds the prompt.
  const owners = new Set();
  const warnedOf = new Set();

  // Resolves to the hook's text, or to undefined if it failed. The turn goes on either way.
  async function hook(event, input) {
    try {
      const out = await run(["hook", event], input, HOOK_MS);
      return out.trim() ? JSON.parse(out).hookSpecificOutput.additionalContext : "";
    } catch (error) {
      api.logger.warn(`agentmem: ${error.message}`);
    }
  }

  async function briefingFor({ sessionKey, workspaceDir }, isNew) {
    for (const [key, { at }] of briefings) {
      if (Date.now() - at > BRIEFING_MS || (isNew && key === sessionKey)) briefings.delete(key);
    }
    if (!briefings.has(sessionKey)) {
      const text = await hook("session-start", { cwd: workspaceDir });
      if (text) briefings.set(sessionKey, { text, at: Date.now() });
    }
    return briefings.get(sessionKey)?.text ?? "";
  }

  async function send(event, ctx) {
    const transcript = transcriptOf(api, ctx);
    if (transcript) await hook(event, { transcript_path: transcript, since });
  }

  api.registerTool(
    ({ sessionKey, messageChannel: channel, requesterSenderId: sender, senderIsOwner }) => {
      owners[senderIsOwner ? "add" : "delete"](`${sessionKey} ${channel} ${sender}`);
      return isPrivate(api.config, { sessionKey, channel, sender, senderIsOwner }) ? tools.map(asTool) : null;
    },
    { names: tools.map(({ name }) => PREFIX + name) },
  );

  api.on("before_prompt_build", async (event, ctx) => {
    const { sessionKey, channel, senderId: sender } = ctx;
    const senderIsOwner = owners.has(`${sessionKey} ${channel} ${sender}`);
    if (!isPrivate(api.config, { sessionKey, channel, sender, senderIsOwner })) {
      if (sender && !api.config.commands?.ownerAllowFrom?.length && !warnedOf.has(channel)) {
        warnedOf.add(channel);
        api.logger.warn(`agentmem: if ${channel}:${sender} is you, add that to commands.ownerAllowFrom.`);
      }
      return;
    }
    // A schedule may deliver its answer anywhere. OpenClaw keeps MEMORY.md from it too.
    if (isScheduled(sessionKey)) return;
    // Do not pass a session id, which would suppress repeats. OpenClaw drops a turn's context after
    // that turn, and reuses the id after /new, so the model may need the same lines again.
    const asked = { cwd: ctx.workspaceDir, prompt: event.currentUserMessage ?? event.prompt };
    const [briefing, context] = await Promise.all([
      briefingFor(ctx, !event.messages?.length),
      (ctx.trigger ?? "user") === "user" ? hook("prompt", asked) : "",
    ]);
    return {
      appendSystemContext: briefing ? `${GUIDE}\n\n${briefing}` : undefined,
      prependContext: withoutRepeats(context ?? "", briefing),
    };
  });

  api.on("agent_end", (event, ctx) => send("stop", ctx));
  api.on("session_end", (event, ctx) => send("session-end", ctx));
  // These variables make `agentmem` commands in the agent's shell run as the agent, not the owner.
  api.on("resolve_exec_env", () => env);
}

export default { id: "agentmem", name: "agentmem", register };
