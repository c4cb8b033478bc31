import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../ui/button.tsx";
import { SelectField, TextField } from "../../ui/form.tsx";
import { ChipField } from "./chip-field.tsx";
import { type ConditionRow, createRow, findRowWarning } from "./condition-rows.ts";
import type { Subject } from "./condition-subjects.ts";
import { listOfferedTests, type TestName, TESTS } from "./condition-tests.ts";

interface Props {
  subjects: Subject[];
  rows: ConditionRow[];
  onChange: (rows: ConditionRow[]) => void;
}

interface RowProps {
  row: ConditionRow;
  onChange: (row: ConditionRow) => void;
}

export function ConditionsForm({ subjects, rows, onChange }: Props): ReactNode {
  const testable = subjects.filter(({ type }) => type !== "other");
  const [first] = testable;
  if (!first) return <p className="text-muted">This tool has no argument of a type that the form can test.</p>;
  return (
    <>
      {rows.map((row, index) => (
        <fieldset key={index} aria-label={`Condition ${index + 1}`} className="min-w-0">
          <div className="flex items-start gap-2">
            <RowFields subjects={testable} row={row} onChange={(changed) => onChange(rows.with(index, changed))} />
            <Button
              look="quiet"
              aria-label="Remove this condition"
              className="mt-6 h-8! px-1.5!"
              onClick={() => onChange(rows.toSpliced(index, 1))}
            >
              <X />
            </Button>
          </div>
          <RowWarning row={row} />
        </fieldset>
      ))}
      <Button className="w-fit" onClick={() => onChange([...rows, createRow(first)])}>
        <Plus /> Add a condition
      </Button>
    </>
  );
}

function RowFields({ subjects, row, onChange }: RowProps & Pick<Props, "subjects">): ReactNode {
  const { subject } = row;
  const options = getTestOptions(subject);
  const storedLabel = `${TESTS[row.test].label}${row.test === "noneOf" ? " (exact case)" : ""}`;
  const changeTest = (test: TestName): void => {
    const { text, chips } = row;
    onChange({ ...createRow(subject, test), text, chips });
  };
  return (
    <>
      <SelectField
        label="Argument"
        className="flex-2"
        value={String(subjects.findIndex(({ path }) => String(path) === String(subject.path)))}
        options={Object.fromEntries(subjects.map(({ path }, index) => [index, path.join(".")]))}
        onChange={(index) => onChange(createRow(subjects[Number(index)] ?? subject))}
      />
      <SelectField<string>
        label="Test"
        className="flex-3"
        value={row.test}
        options={row.test in options ? options : { ...options, [row.test]: storedLabel }}
        onChange={(test) => changeTest(test as TestName)}
      />
      <ValueFields row={row} onChange={onChange} />
    </>
  );
}

export function getTestOptions(subject: Subject): Record<string, string> {
  return Object.fromEntries(listOfferedTests(subject).map((name) => [name, TESTS[name].label]));
}

/** The fields that the row's test needs. */
export function ValueFields({ row, onChange }: RowProps): ReactNode {
  const { subject, test, text, chips, lowerBound } = row;
  const canHoldComma = subject.type === "string" && !subject.isEnum && test !== "addressDomains";
  const changeRow = (changes: Partial<ConditionRow>): void => onChange({ ...row, ...changes, isStored: false });
  const field = {
    label: "Value",
    className: "flex-1",
    value: text,
    onChange: (typed: string): void => changeRow({ text: typed }),
  };
  return (
    <div className="flex min-w-0 flex-3 gap-2">
      {TESTS[test].isList ? (
        <ChipField
          label="Values"
          hint={`Press Enter after each.${canHoldComma ? ' Quote one with a comma: "Acme, Inc."' : ""}`}
          className="flex-1"
          {...{ chips, text }}
          isNumeric={subject.type === "number"}
          onChange={changeRow}
        />
      ) : test === "is" ? (
        <SelectField<string> {...field} options={{ false: "false", true: "true" }} />
      ) : (
        <TextField {...field} mono />
      )}
      {test === "atMost" && (
        <TextField
          label="And at least"
          className="flex-1"
          mono
          value={lowerBound}
          onChange={(typed) => changeRow({ lowerBound: typed })}
        />
      )}
    </div>
  );
}

export function RowWarning({ row }: Pick<RowProps, "row">): ReactNode {
  const warning = findRowWarning(row);
  return warning && <p className="mt-1 text-xs text-warn">{warning}</p>;
}
