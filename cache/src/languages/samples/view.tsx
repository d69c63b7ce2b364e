export default function View({ title }: Props) {
  return <p title="needle">needle {needle} <needle.Item /></p>;
}
