// Whether a turn is for the owner's eyes alone, and so may be given their memory.

// The parts of a session's key that mean other people, outside text or another agent.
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

// Where no owner is named, a channel that admits just one person belongs to that person.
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
