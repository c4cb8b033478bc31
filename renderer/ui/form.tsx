import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import {
  type ComponentProps,
  createContext,
  type KeyboardEventHandler,
  type ReactNode,
  use,
  useEffect,
  useId,
  useState,
} from "react";
import { failureOf } from "../api/link.ts";
import { Notice } from "./notice.tsx";

const CONTROL =
  "w-full rounded-md border border-edge bg-raised px-2.5 -outline-offset-1 placeholder:text-muted/70 aria-invalid:border-bad";

interface Fault {
  message: string;
  /** The dotted path of the field at fault. */
  field?: string;
}

const FormFaults = createContext<{ submitted: Fault | null; all: Fault[] }>({ submitted: null, all: [] });

interface FormProps extends Omit<ComponentProps<"form">, "onSubmit"> {
  onSubmit: () => void;
  /** Shown by the field that it names, or else by `FormProblem`. */
  error: { message: string } | null;
  /** Found as the user types. Each is shown only by its field. */
  faults?: Fault[];
}

export function Form({ onSubmit, error, faults = [], className, ...rest }: FormProps): ReactNode {
  const submitted = failureOf(error) ?? error;
  return (
    <FormFaults value={{ submitted, all: submitted ? [submitted, ...faults] : faults }}>
      <form
        noValidate
        autoComplete="off"
        className={clsx("group/form flex flex-col gap-4", className)}
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
        {...rest}
      />
    </FormFaults>
  );
}

/** The form's error, unless one of its fields is showing it. */
export function FormProblem(): ReactNode {
  const { submitted: error } = use(FormFaults);
  return (
    error && (
      <div className="group-has-[[aria-invalid=true]]/form:hidden">
        <Notice tone="bad">{error.message}</Notice>
      </div>
    )
  );
}

/** The form's error, if it is about one of these fields or a part of one. */
function useProblemWith(names: string[]): string | undefined {
  return use(FormFaults).all.find(({ field }) => names.some((name) => `${field}.`.startsWith(`${name}.`)))?.message;
}

interface FoldProps {
  title: string;
  /** What is set inside, if anything. */
  summary: string;
  /** The fields inside, so that it opens on an error in one of them. */
  names: string[];
  startsOpen?: boolean;
  children: ReactNode;
}

/** Fields that most people never need. */
export function Fold({ title, summary, names, startsOpen = false, children }: FoldProps): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const hasProblem = useProblemWith(names) !== undefined;
  return (
    <details
      open={isOpen || hasProblem}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
      className="group/fold"
    >
      <summary className="flex w-fit max-w-full list-none items-center gap-1.5 rounded font-medium select-none">
        <ChevronRight className="text-muted group-open/fold:rotate-90" />
        <span className="shrink-0">{title}</span>
        <span className="truncate font-normal text-muted">{summary}</span>
      </summary>
      <div className="flex flex-col gap-4 pt-3 pb-1 pl-5">{children}</div>
    </details>
  );
}

interface FieldProps {
  label: string;
  /** The field's name in the API, by which errors find it. */
  name?: string;
  hint?: ReactNode;
  className?: string;
}

type ControlProps = Pick<ComponentProps<"input">, "id" | "aria-invalid" | "aria-describedby">;

export function Field({
  label,
  name,
  hint,
  className,
  children,
}: FieldProps & { children: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  const problem = useProblemWith(name === undefined ? [] : [name]);
  const note = problem ?? hint;
  const { submitted } = use(FormFaults);
  const isWhySubmitFailed = problem !== undefined && problem === submitted?.message;
  useEffect(() => {
    if (isWhySubmitFailed) document.getElementById(id)?.scrollIntoView({ block: "center" });
  }, [id, isWhySubmitFailed]);
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, "aria-invalid": problem !== undefined, "aria-describedby": note ? `${id}-note` : undefined })}
      {note && (
        <p id={`${id}-note`} role={problem && "alert"} className={clsx("text-xs", problem ? "text-bad" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}

interface TextFieldProps
  extends
    FieldProps,
    Pick<ComponentProps<"input">, "type" | "placeholder" | "autoFocus" | "autoComplete" | "inputMode"> {
  value: string;
  onChange: (value: string) => void;
  mono?: boolean;
  rows?: number;
  onKeyDown?: KeyboardEventHandler;
}

export function TextField({ label, name, hint, className, onChange, mono, rows, ...rest }: TextFieldProps): ReactNode {
  const Control = rows === undefined ? "input" : "textarea";
  return (
    <Field {...{ label, name, hint, className }}>
      {(props) => (
        <Control
          spellCheck={false}
          rows={rows}
          className={clsx(CONTROL, rows === undefined ? "h-8" : "py-1.5", mono && "font-mono")}
          onChange={({ target }: { target: { value: string } }) => onChange(target.value)}
          {...props}
          {...rest}
        />
      )}
    </Field>
  );
}

interface SelectFieldProps<Value extends string> extends FieldProps {
  value: Value;
  options: Record<Value, string>;
  onChange: (value: Value) => void;
}

export function SelectField<Value extends string>({
  value,
  options,
  onChange,
  ...field
}: SelectFieldProps<Value>): ReactNode {
  return (
    <Field {...field}>
      {(props) => (
        <select
          className={clsx(CONTROL, "h-8")}
          value={value}
          onChange={({ target }) => onChange(target.value as Value)}
          {...props}
        >
          {Object.entries<string>(options).map(([option, label]) => (
            <option key={option} value={option}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface CheckboxProps {
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
  hint?: string;
  children: ReactNode;
}

export function Checkbox({ onChange, hint, children, ...rest }: CheckboxProps): ReactNode {
  return (
    <label className="flex min-w-0 gap-2">
      <input
        type="checkbox"
        className="mt-[3px] size-3.5 shrink-0 accent-accent"
        onChange={({ target }) => onChange(target.checked)}
        {...rest}
      />
      <span className="min-w-0">
        {children}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}
