const SHELLS = "^main/(desktop|cli|web|api|mcp|demo|backup)/|^main/(core|service)\\.ts$";
const FOUNDATIONS = "^main/(egress|isolation|platform|vault|store|support)/";

const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("no-cycles", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
    forbid("features-do-not-call-shells", { path: "^main/", pathNot: SHELLS }, { path: SHELLS }),
    forbid("foundations-do-not-call-features", { path: FOUNDATIONS }, { path: "^main/", pathNot: FOUNDATIONS }),
    forbid(
      "only-desktop-knows-electron",
      { pathNot: "^(main/desktop|preload)/" },
      { path: "node_modules/electron(-store)?/" },
    ),
    forbid("only-egress-sends-requests", { pathNot: "^main/egress/" }, { path: "node_modules/axios/" }),
    forbid("only-the-sandbox-loads-isolated-vm", { pathNot: "^sandbox/" }, { path: "node_modules/isolated-vm/" }),
    forbid("the-sandbox-stands-alone", { path: "^sandbox/" }, { path: "^(main|renderer|preload)/" }),
    forbid(
      "main-sees-only-the-sandbox-protocol",
      { path: "^main/" },
      { path: "^(sandbox|renderer)/", pathNot: "^sandbox/(channel|limits|messages)\\.ts$" },
    ),
    forbid(
      "the-renderer-imports-only-types",
      { path: "^renderer/" },
      // json.ts imports nothing, so it brings none of main along.
      { path: "^(main|sandbox|preload)/", pathNot: "^main/support/json\\.ts$", dependencyTypesNot: ["type-only"] },
    ),
    forbid("shared-ui-knows-no-feature", { path: "^renderer/(ui|api)/" }, { path: "^renderer/(features|app)/" }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
