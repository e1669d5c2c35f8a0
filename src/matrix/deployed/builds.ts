/** A commit may be abbreviated on either side. */
export function isSameBuild(one: string, other: string): boolean {
  const areCommits = [one, other].every((build) => /^[0-9a-f]{7,64}$/.test(build));
  return one === other || (areCommits && (one.startsWith(other) || other.startsWith(one)));
}
