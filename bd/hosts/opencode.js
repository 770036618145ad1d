// OpenCode's events, passed on to bd's hooks. If bd fails or is absent, OpenCode carries on.
import { execFile } from "node:child_process";

const FLAGS = [];
const EDIT_TOOLS = ["edit", "write", "multiedit", "apply_patch"];

export const BdPlugin = async ({ client, directory }) => {
  // A project's copy and the user's global one may both be loaded.
  const owners = (globalThis.bdPluginOwners ??= new Map());
  if (!owners.has(directory)) owners.set(directory, import.meta.url);
  if (owners.get(directory) !== import.meta.url) return {};

  const sessions = new Map();

  // A subagent acts for the session at the top of its chain.
  const describe = async (id) => {
    const found = await client.session.get({ path: { id } }).catch(() => ({}));
    const parent = found.data?.parentID;
    if (!parent) return { id, top: id, naming: [] };
    const { top, naming } = await session(parent);
    return { id, top, naming };
  };
  const session = (id) => {
    if (!sessions.has(id)) sessions.set(id, describe(id));
    return sessions.get(id);
  };

  const hook = (event, { top, naming }, fields) =>
    new Promise((resolve) => {
      const words = ["host-hook", "opencode", event, ...FLAGS];
      const child = execFile("bd", words, { timeout: 60_000 }, (_, output) => {
        try {
          const reply = JSON.parse(output);
          resolve(reply.hookSpecificOutput ?? reply);
        } catch {
          resolve({});
        }
      });
      const commands = `${naming.join("\n")}\n`;
      const payload = { session_id: top, cwd: directory, commands, ...fields };
      child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
    });

  const briefing = async (one) => {
    one.briefing ??= hook(one.id === one.top ? "start" : "subagent", one);
    return (await one.briefing).additionalContext;
  };

  const stop = async (one) => {
    const { status, agent, model } = one;
    const reply = await hook("stop", one, { status, permission_mode: agent });
    if (!reply.reason) return;
    const parts = [{ type: "text", text: reply.reason }];
    const request = { path: { id: one.id }, body: { agent, model, parts } };
    await client.session.promptAsync(request).catch(() => {});
  };

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(await session(sessionID)));
      if (text) system.push(text);
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const one = await session(sessionID);
      const { agent, model } = message;
      Object.assign(one, { agent, model, status: "completed" });
      await briefing(one);
      const typed = parts.find((part) => part.type === "text");
      if (!typed || one.id !== one.top) return;
      const reply = await hook("prompt", one, { prompt: typed.text });
      const text = reply.additionalContext;
      const id = `${typed.id}bd`;
      if (text) parts.push({ ...typed, id, text, synthetic: true });
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = (await session(sessionID)).top;
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const one = await session(sessionID);
      // There is no transcript in which bd could see the name that the agent types.
      if (/actor|--agent/i.test(args?.command)) one.naming.push(args.command);
      if (!EDIT_TOOLS.includes(tool)) return;
      const call = { tool_name: tool, tool_input: args };
      const reply = await hook("edit", one, call);
      if (reply.permissionDecision === "deny") {
        throw new Error(reply.permissionDecisionReason);
      }
    },

    event: async ({ event }) => {
      const one = await sessions.get(event.properties?.sessionID);
      if (!one) return;
      if (event.type === "session.compacted") one.briefing = undefined;
      if (event.type === "session.error") one.status = "aborted";
      if (event.type === "session.idle" && one.id === one.top) await stop(one);
    },
  };
};
