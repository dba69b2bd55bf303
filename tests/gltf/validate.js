// Fails if Khronos's validator has an error or a warning for any of the files that are named. See ./validate.
const fs = require("node:fs");
const validator = require("gltf-validator");

async function main(files) {
  for (const file of files) {
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { maxIssues: 0 });
    console.log(`${file}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
    const faults = issues.messages.filter((issue) => issue.severity <= 1);
    for (const fault of faults.slice(0, 10)) console.log(`  ${fault.pointer ?? fault.offset}: ${fault.message}`);
    if (faults.length > 0) process.exitCode = 1;
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
