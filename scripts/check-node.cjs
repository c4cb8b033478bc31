// Exits unless this Node satisfies `engines.node`. It is CommonJS so that `node --require` loads it in any version.
const requiredMajor = Number(/\d+/.exec(require("../package.json").engines.node));

if (parseInt(process.versions.node, 10) < requiredMajor) {
  console.error(
    `Toolbooth requires Node.js ${requiredMajor} or later, but ${process.execPath} is ${process.versions.node}.`,
  );
  process.exit(1);
}
