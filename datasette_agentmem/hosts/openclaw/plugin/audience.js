// Decides whether only the owner can see a turn. Only such turns are given their memory.

// Session keys that indicate a group chat, untrusted input from a webhook, or another agent.
const SHARED = /(^|:)(group|channel|hook|subagent|acp)(:|$)|@g\.us|:guild-/;
const WITH_ONE_PERSON = /^(?:([^:]+):(?:[^:]+:)?)?(?:direct|dm):([^:]+)/;

export function isPrivate(config, { sessionKey, channel, sender, senderIsOwner }) {
  const kind = kindOf(sessionKey);
  if (!kind || SHARED.test(kind)) return false;
  // On webchat the sender is only an app's name, and whoever uses it has signed in to the gateway.
  if (sender && channel !== "webchat") return Boolean(senderIsOwner) || isOwner(config, channel, sender);
  // A heartbeat or an operator can also speak in someone else's conversation.
  const [, on = channel, person] = WITH_ONE_PERSON.exec(kind) ?? [];
  return !person || isOwner(config, on, person);
}

export function isScheduled(sessionKey) {
  return kindOf(sessionKey).startsWith("cron:");
}

// If no owner is configured and the channel admits only one person, that person is the owner.
function isOwner(config, channel, person) {
  const named = config?.commands?.ownerAllowFrom ?? [];
  const { allowFrom = [], accounts = {} } = config?.channels?.[channel] ?? {};
  const admitted = [allowFrom, ...Object.values(accounts).map((account) => account?.allowFrom ?? [])].flat();
  const ids = [...new Set((named.length ? named : admitted).map((id) => plain(id, channel)))];
  return (named.length > 0 || ids.length === 1) && person !== "*" && ids.includes(plain(person, channel));
}

function plain(id, channel) {
  const text = String(id).trim().toLowerCase();
  return text.startsWith(`${channel}:`) ? text.slice(channel.length + 1) : text;
}

function kindOf(sessionKey) {
  return (sessionKey ?? "").toLowerCase().replace(/^agent:[^:]+:/, "");
}
